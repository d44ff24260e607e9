"""Makes the first copy of each record in an installation that an earlier release set up.

That release journalled none, so its backups would otherwise turn back whatever changed before the upgrade.
"""

from governance import journal
from governance.db.locks import lock_name
from governance.journal import records
from governance.models import Tenant
from governance.tenancy import INSTALLATION_ID, in_tenant
from governance.vault.models import JournalEntry

_BEGUN = "copying.begun"


def copy_everything_once() -> None:
    if _has_begun():
        return
    for tenant_id in Tenant.objects.values_list("id", flat=True):
        with in_tenant(tenant_id):
            for record in records.RECORDS.values():
                rows = record.model._base_manager.iterator()
                ids = [row.pk for row in rows if record.tenant_id(row) == tenant_id]
                records.keep(record.model, ids)
    begin()


def begin() -> None:
    """Note that copying has begun, without copying anything.

    A restore calls this, since its rows are old and their copies would overwrite those of a newer backup.
    """
    with in_tenant(INSTALLATION_ID):
        lock_name(_BEGUN.encode())
        if not _has_begun():
            journal.write(_BEGUN, [INSTALLATION_ID])


def _has_begun() -> bool:
    return JournalEntry.objects.filter(kind=_BEGUN, target_id=INSTALLATION_ID).exists()


@journal.replays(_BEGUN)
def _nothing_to_repeat(entry: JournalEntry) -> None:
    pass
