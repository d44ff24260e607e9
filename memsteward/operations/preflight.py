"""What has to be true before the first request is served."""

from collections.abc import Collection
from uuid import UUID

from django.conf import settings
from django.db import DEFAULT_DB_ALIAS, connection

from governance.journal import upgrade
from governance.models import AppliedEntry, Owner, Tenant
from governance.staff import offboarding
from governance.tenancy import in_tenant
from governance.vault import keys
from governance.vault.cipher import Unreadable
from governance.vault.models import JournalEntry, Key
from governance.vault.router import VAULT
from memsteward.config import environment, providers
from memsteward.config.environment import SetupError
from memsteward.operations import schema
from workflows import replay
from workflows.evidence import sealing

# A vault that is behind lacks the newest rows, so a few of those are enough to look for.
SAMPLE = 20


def run() -> None:
    providers.configured()
    _check_role()
    check_master_key()
    _check_vault_is_current()
    _notice_a_restore()
    replay.replay()
    upgrade.copy_everything_once()


def check_migrated() -> None:
    if not (schema.is_current(DEFAULT_DB_ALIAS) and schema.is_current(VAULT)):
        raise SetupError("The databases are not up to date with this version. Run: memsteward migrate")


def _check_role() -> None:
    with connection.cursor() as cursor:
        cursor.execute("SELECT row_security_active('audit_event')")
        if not cursor.fetchone()[0]:
            raise SetupError(
                "The role in DATABASE_URL bypasses row security: it is a superuser, has BYPASSRLS or owns "
                "the tables. Give it a plain role, and put the owner in MEMSTEWARD_OWNER_DATABASE_URL."
            )


def check_master_key() -> None:
    where = f"{environment.master_key_file()} or MEMSTEWARD_MASTER_KEY"
    if settings.MASTER_KEY is None:
        raise SetupError(f"There is no master key. Put it in {where}.")
    try:
        if key := keys.living().first():
            keys.unwrap(key)
    except Unreadable:
        if environment.next_master_key_file().exists():
            raise SetupError("A rotation was cut short. Finish it: memsteward rotate-master-key") from None
        raise SetupError(
            f"The master key does not open the vault. Put the original back from your backup, in {where}."
        ) from None


def _check_vault_is_current() -> None:
    key_ids: list[UUID] = []
    for tenant_id in Tenant.objects.values_list("id", flat=True):
        with in_tenant(tenant_id):
            key_ids += Owner.objects.order_by("-created_at").values_list("id", flat=True)[:SAMPLE]
    if not vault_has(newest_marks(), key_ids):
        raise SetupError(
            "The vault is older than the main database, or belongs to another installation: it lacks keys "
            "or journal entries that the database relies on. Put back the newest vault "
            f"({environment.vault_file()}, or the database in MEMSTEWARD_VAULT_URL)."
        )


def _notice_a_restore() -> None:
    """A backup made with Postgres's own tools holds the sign-ins and links that ours leaves out."""
    if turned_back := list(filter(sealing.is_turned_back, Tenant.objects.values_list("id", flat=True))):
        offboarding.close_every_way_in()
        upgrade.begin()
        for tenant_id in turned_back:
            sealing.seal(tenant_id)  # which begins a new log, so that the next start does not do this again


def newest_marks(database: str = "default") -> list[UUID]:
    marks = AppliedEntry.objects.using(database).order_by("-position")
    return list(marks.values_list("entry_id", flat=True)[:SAMPLE])


def vault_has(entry_ids: Collection[UUID | str], key_ids: Collection[UUID | str]) -> bool:
    entries, wrapped = JournalEntry.objects.filter(id__in=entry_ids), Key.objects.filter(id__in=key_ids)
    return entries.count() == len(set(entry_ids)) and wrapped.count() == len(set(key_ids))
