"""Keeps changes of policy and of purposes across a restore, which would otherwise loosen them unseen."""

from governance import journal
from governance.models import Notice, PolicyVersion, Purpose
from governance.vault.models import JournalEntry

_POLICY, _PURPOSE, _NOTICE = "policy.activated", "purpose.changed", "notice.published"


def keep_policy(version: PolicyVersion) -> None:
    journal.write_row(_POLICY, version)


def keep_purpose(purpose: Purpose) -> None:
    """Journal the purpose together with its notice, since later consents refer to that."""
    journal.write_row(_PURPOSE, purpose)
    journal.write_row(_NOTICE, purpose.notices.get(number=purpose.notice_number))


def settle_default(purpose: Purpose) -> None:
    """Call this before putting a purpose back, so that exactly one is the default afterwards."""
    others = Purpose.objects.exclude(id=purpose.id)
    if purpose.is_default:
        others.update(is_default=False)
    purpose.is_default = not others.filter(is_default=True).exists()


@journal.replays(_POLICY)
def _activate_again(entry: JournalEntry) -> None:
    if version := journal.read_row(entry, PolicyVersion):
        # The number is held by its own draft, or by a version that took it after an earlier restore.
        PolicyVersion.objects.filter(number=version.number).delete()
        version.save(force_insert=True)


@journal.replays(_PURPOSE)
def _change_again(entry: JournalEntry) -> None:
    purpose = journal.read_row(entry, Purpose)
    if purpose is None or Purpose.objects.filter(slug=purpose.slug).exclude(id=purpose.id).exists():
        return
    settle_default(purpose)
    purpose.save(force_update=Purpose.objects.filter(id=purpose.id).exists())


@journal.replays(_NOTICE)
def _publish_again(entry: JournalEntry) -> None:
    notice = journal.read_row(entry, Notice)
    if notice and Purpose.objects.filter(id=notice.purpose_id).exists():
        Notice.objects.bulk_create([notice], ignore_conflicts=True)
