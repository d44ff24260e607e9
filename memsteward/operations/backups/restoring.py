"""Puts a backup in place of the main database, beside the vault as it is now.

Everything is checked first, and the swap is one transaction: cut short at any point, it leaves the database
as it was. The journal is replayed next, and by every start as well, so no request sees the bare backup.
"""

import uuid
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from uuid import UUID

from django.core.management import call_command
from django.db import transaction
from django.utils import timezone

from audit.models import Event
from audit.vocabulary import Action, ActorType
from governance import journal
from governance.journal import records, upgrade
from governance.models import Tenant
from governance.tenancy import in_tenant
from governance.vault.models import JournalEntry
from governance.vault.router import OWNER, VAULT
from memsteward.config import environment
from memsteward.config.environment import SetupError
from memsteward.operations import preflight
from memsteward.operations.backups import archive, losses, saving, tables
from workflows.evidence import sealing


@dataclass(frozen=True)
class Restored:
    taken_at: str
    replayed: int
    lost: losses.Losses
    knows_records: bool  # False if only an earlier release, which copied none, has written the journal


def restore(file: Path) -> Restored:
    """The caller keeps the installation at a standstill."""
    cipher = saving.installation_key()
    if cipher is None:
        raise SetupError(
            "There is no vault here, and a backup can be read only beside its own. Put back the newest copy "
            f"of the vault ({environment.vault_file()}) and its master key, then restore."
        )
    with archive.opened(file, cipher) as backup:
        call_command("migrate", database=VAULT, verbosity=0)
        _check(backup.manifest)
        began, taken_at = timezone.now(), datetime.fromisoformat(backup.manifest.taken_at)
        before, knows_records = losses.recent_rows(taken_at), records.are_kept()
        swap_in(backup)
    call_command("migrate", verbosity=0)
    _catch_up()
    replayed = sum(_replayed_since(began, each) for each in _tenant_ids())
    return Restored(
        backup.manifest.taken_at, replayed, losses.measure(before, taken_at, began), knows_records
    )


def _catch_up() -> None:
    restored = _tenant_ids()
    for tenant_id in restored:
        sealing.restart_after_restore(tenant_id)
    upgrade.begin()
    preflight.run()
    for tenant_id in _tenant_ids() - restored:  # the journal has brought it back
        sealing.restart_after_restore(tenant_id)


def _tenant_ids() -> set[UUID]:
    return set(Tenant.objects.values_list("id", flat=True))


def _replayed_since(began: datetime, tenant_id: UUID) -> int:
    with in_tenant(tenant_id):
        events = Event.objects.filter(tenant_id=tenant_id, timestamp__gte=began)
        return events.filter(action=Action.JOURNAL_REPLAYED, result="ok").count()


def swap_in(backup: archive.Archive) -> None:
    with transaction.atomic(OWNER):
        tables.execute("SET LOCAL statement_timeout = 0")
        if tables.ours():
            tables.empty()
        tables.migrate_to({(app, name) for app, name in backup.manifest.migrations})
        _load(backup)
        tables.migrate_to(tables.known_migrations())
        _leave_a_trace(backup.manifest)


def _check(manifest: archive.Manifest) -> None:
    needed = {(app, name) for app, name in manifest.migrations} | set(tables.applied_migrations())
    if not needed <= tables.known_migrations():
        raise SetupError(
            f"A newer Memsteward wrote this backup ({manifest.version}) or the database. Upgrade first."
        )
    if JournalEntry.objects.exclude(kind__in=journal.REPLAYS).exists():
        raise SetupError(
            "A newer Memsteward wrote the journal, and this one cannot replay it. Upgrade first."
        )
    if not preflight.vault_has(manifest.entry_ids, manifest.key_ids):
        raise SetupError(
            "The vault is older than this backup: it lacks keys or journal entries that its rows rely on. "
            "Put back a newer copy of the vault, or restore an older backup."
        )


def _load(backup: archive.Archive) -> None:
    present = tables.ours()
    for member in backup.manifest.members:
        if sorted(member.columns) != sorted(present.get(member.table, [])):
            raise SetupError(
                f"The table {member.table} differs between this backup and the database. Restore it with "
                f"the release that made it ({backup.manifest.version})."
            )
    tables.execute("SET CONSTRAINTS ALL IMMEDIATE")
    tables.empty()  # of what migrations have put there
    tables.set_triggers(enabled=False)
    tables.execute("SET CONSTRAINTS ALL DEFERRED")
    for member in backup.manifest.members:
        tables.copy_in(member.table, member.columns, backup.rows(member))
    tables.execute("SET CONSTRAINTS ALL IMMEDIATE")
    tables.set_triggers(enabled=True)
    tables.advance_sequences()


def _leave_a_trace(manifest: archive.Manifest) -> None:
    """In the swap's own transaction, so that no restore goes unrecorded."""
    correlation_id = uuid.uuid4().hex
    Event.objects.using(OWNER).bulk_create(
        Event(
            tenant_id=tenant_id,
            correlation_id=correlation_id,
            actor_type=ActorType.SYSTEM,
            action=Action.DATABASE_RESTORED,
            details={"taken_at": manifest.taken_at.replace("+00:00", "Z")},
        )
        for tenant_id in Tenant.objects.using(OWNER).values_list("id", flat=True)
    )
