"""Forgetting that holds: a list of things not to learn again, and a guard against writes in flight."""

from collections.abc import Sequence
from datetime import datetime
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from audit.vocabulary import Action
from governance import holds, journal, journalled_people, journalled_rows, owners
from governance.acting import action
from governance.actors import Actor, AgentActor, StaffActor
from governance.errors import Conflict, Invalid
from governance.events import record
from governance.models import Owner
from governance.models.base import found
from governance.permissions import Permission
from governance.prepared import prepared
from governance.vault.models import JournalEntry
from governance.vocabulary import Scope, Source
from memories.conflicts.detection import Relation, compare
from memories.content import Content
from memories.models import Block, Memory, Tombstone, Version
from memories.reasons import Effect, Reason
from memories.recall import embedding
from memories.recall.index import unit
from memories.vocabulary import Awaits

_CLOSE = 0.8  # cosine; one that contradicts the blocked text passes however close it is
_ADDED, _REMOVED = "block.added", "block.removed"


def visible_blocks(actor: Actor) -> QuerySet[Block]:
    actor.require(Permission.CONSENTS_WRITE, Permission.SHARED_DELETE)
    if isinstance(actor, StaffActor):
        return Block.objects.exclude(owner__scope=Scope.USER)
    private = Block.objects.filter(owner__scope=Scope.USER)
    return private.filter(owner_id=actor.subject_id) if actor.subject_id else private


def block(actor: Actor, memory: Memory) -> None:
    version, content = memory.shown, memory.shown.content
    if Awaits.AGREEMENT in version.awaits:
        # Admins read the shared list, and these words are still the person's.
        raise Invalid(
            "block_relearning", _("A proposal that the person has not agreed to cannot be blocked.")
        )
    kept = Block.objects.create(
        owner_id=memory.owner_id,
        content=Content(content.text, key=content.key, source_ref=content.source_ref),
        embedding=version.embedding,
        embedding_model=version.embedding_model,
    )
    if memory.subject_id:
        journalled_people.keep(memory.subject_id)
    journalled_rows.write(_ADDED, kept, kept.owner_id)
    record(actor, Action.BLOCK_ADDED, kept, subject_id=memory.subject_id, **memory.whereabouts)


@action(Permission.CONSENTS_WRITE, Permission.SHARED_DELETE)
def unblock(actor: Actor, block_id: UUID) -> None:
    kept = found(visible_blocks(actor).filter(id=block_id).first())
    owner = owners.lock(kept.owner_id)
    if holds.is_held(owner.id):
        raise Conflict(_("A legal hold keeps this list as it is for now."), code="held")
    private = owner.scope == Scope.USER
    record(
        actor,
        Action.BLOCK_REMOVED,
        kept,
        subject_id=owner.id if private else None,
        scope=owner.scope,
        owner_id=None if private else owner.id,
    )
    journal.write(_REMOVED, [kept.id])
    journalled_rows.forget(_ADDED, kept.id)
    kept.delete()


@journal.replays(_ADDED)
def _block_again(entry: JournalEntry) -> None:
    kept = journalled_rows.read(entry, Block)
    if kept and Owner.objects.filter(id=kept.owner_id).exists():
        Block.objects.bulk_create([kept], ignore_conflicts=True)


@journal.replays(_REMOVED)
def _unblock_again(entry: JournalEntry) -> None:
    journalled_rows.forget(_ADDED, entry.target_id)
    Block.objects.filter(id=entry.target_id).delete()


def mark_deleted(memories: Sequence[Memory]) -> None:
    digests = (
        Version.objects.filter(memory__in=memories)
        .values_list("owner_id", "text_digest", "memory__key_digest")
        .distinct()
    )
    rows = [Tombstone(owner_id=owner_id, text_digest=text, key_digest=key) for owner_id, text, key in digests]
    Tombstone.objects.bulk_create(rows, batch_size=1000)


def objection(actor: Actor, candidate: Version, key_digest: bytes | None, set_out: datetime) -> Reason | None:
    """Return why this must not be learned, if so. The caller holds the owner's lock."""
    if not isinstance(actor, AgentActor) and candidate.source != Source.IMPORT:
        return None  # whoever types it in knows what they are doing
    if _deleted_since(candidate.owner_id, candidate.text_digest, key_digest, set_out):
        return Reason(
            "forgotten", _("This was deleted after you learned it, so it is not kept."), Effect.REFUSE
        )
    if any(_covers(each, candidate) for each in _blocks_of([candidate.owner_id, candidate.worked_for_id])):
        return Reason(
            "forgotten",
            _("This, its key or its source is on the list of things not to learn again."),
            Effect.REFUSE,
        )
    return None


@prepared
def _deleted_since(
    owner_id: UUID, text_digest: bytes | memoryview, key_digest: bytes | None, since: datetime
) -> QuerySet[Tombstone]:
    same = Q(text_digest=text_digest) | Q(key_digest=key_digest)
    return Tombstone.objects.filter(same, owner_id=owner_id, created_at__gt=since)[:1]


@prepared
def _blocks_of(owner_ids: list[UUID | None]) -> QuerySet[Block]:
    return Block.objects.filter(owner_id__any=owner_ids)


def _covers(kept: Block, candidate: Version) -> bool:
    blocked, new = kept.content, candidate.content
    if (new.key and new.key == blocked.key) or (new.source_ref and new.source_ref == blocked.source_ref):
        return True
    if new.plain_text() == blocked.plain_text():
        return True
    similarity = None
    if (
        kept.embedding is not None
        and candidate.embedding is not None
        and kept.embedding_model == candidate.embedding_model
    ):
        similarity = (
            float(unit(kept.embedding) @ unit(candidate.embedding)) if embedding.reads(new.text) else None
        )
    judgement = compare(blocked.text, new.text, similarity)
    return judgement.relation is Relation.PARAPHRASE if judgement else (similarity or 0) >= _CLOSE
