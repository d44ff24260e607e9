"""What a restore puts back about memories, although the journal holds none of their words."""

from collections.abc import Iterable
from uuid import UUID

from audit.vocabulary import Action, ActorType
from governance import journal
from governance.journal import people
from governance.journal.columns import Columns
from governance.journal.records import Record, register
from governance.models import Owner
from governance.vault.models import JournalEntry
from governance.vocabulary import Source
from memories.models import Conflict, Tombstone, Version

_LASTING = {"id", "tenant_id", "created_at", "owner_id", "text_digest", "key_digest"}
_IMPORT_CORRECTED = "import.corrected"


@register
class TombstoneRecord(Record[Tombstone]):
    """A memory that was written and deleted since the backup leaves nothing else to stop an import."""

    model = Tombstone

    def columns(self, row: Tombstone) -> Columns:
        """The journal is kept for good, so it takes only what a tombstone keeps for good."""
        return {name: value for name, value in super().columns(row).items() if name in _LASTING}

    def people(self, row: Tombstone) -> Iterable[UUID | None]:
        return [row.owner_id]


@register
class ConflictRecord(Record[Conflict]):
    model = Conflict
    unchanged_by = {Action.CONFLICT_FOUND, Action.CONFLICT_SENT}

    def prepare(self, row: Conflict) -> bool:
        Conflict.objects.filter(older_id=row.older_id, newer_id=row.newer_id).exclude(id=row.id).delete()
        if row.merged_number:
            merged = Version.objects.filter(memory_id=row.newer_id, number=row.merged_number).first()
            if merged is None or merged.served_from is None:  # the wording is lost, or its approval is
                row.resolution, row.resolved_at = "", None
            if merged is None:
                row.merged_number = row.merged_from = None
        return True


def keep_replaced_import(former: Version, successor: Version) -> None:
    """If a restore loses the memory, importing its file again must not bring back the corrected words."""
    is_imported = former.source == Source.IMPORT and former.owner_id == former.worked_for_id
    # A later row of a file is no correction: the same file can say it again.
    is_correction = successor.author_type != ActorType.SYSTEM
    if is_imported and is_correction and bytes(successor.text_digest) != bytes(former.text_digest):
        people.keep(former.owner_id)
        facts = {"owner_id": str(former.owner_id), "text_digest": bytes(former.text_digest).hex()}
        journal.write(_IMPORT_CORRECTED, [former.id], **facts)


@journal.replays(_IMPORT_CORRECTED)
def _refuse_replaced_import(entry: JournalEntry) -> None:
    owner = Owner.objects.filter(id=entry.facts["owner_id"]).first()
    if owner and not Version.objects.filter(id=entry.target_id).exists():
        digest = bytes.fromhex(entry.facts["text_digest"])
        Tombstone.objects.create(owner=owner, text_digest=digest, created_at=entry.created_at)
