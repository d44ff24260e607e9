"""The list of things not to learn again: what was forgotten for good, and what the person declined."""

from collections import defaultdict
from collections.abc import Iterable
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from audit.vocabulary import Action
from governance import journal
from governance.actions import action
from governance.actors import Actor, StaffActor
from governance.errors import Conflict, Invalid
from governance.events import record
from governance.journal import people
from governance.models import Owner, Subject
from governance.models.base import found
from governance.people import holds, owners
from governance.permissions import Permission
from governance.tenancy import in_tenant
from governance.vault.models import JournalEntry
from governance.vocabulary import Scope
from memories.admission.reasons import Effect, Reason
from memories.content import Content
from memories.language.embedding import Embedded
from memories.lifecycle import likeness
from memories.lifecycle.likeness import Wording
from memories.models import Block, Memory, Version
from memories.vocabulary import Awaits, Status

Cause = Block.Cause

_ADDED, _REMOVED = "block.added", "block.removed"


def blocks_of(actor: Actor, subject: Subject | None) -> QuerySet[Block]:
    return visible_blocks(actor).filter(owner__in=[subject.id] if subject else [])


def visible_blocks(actor: Actor) -> QuerySet[Block]:
    actor.require(Permission.CONSENTS_WRITE, Permission.SHARED_DELETE)
    listed = Block.objects.filter(part_of=None)
    if isinstance(actor, StaffActor):
        return listed.exclude(owner__scope=Scope.USER)
    private = listed.filter(owner__scope=Scope.USER)
    return private.filter(owner_id=actor.subject_id) if actor.subject_id else private


def with_earlier_wordings(blocks: Iterable[Block]) -> list[tuple[Block, list[str]]]:
    blocks, earlier = list(blocks), defaultdict(list)
    for part in Block.objects.filter(part_of__in=[each.id for each in blocks]).order_by("created_at"):
        earlier[part.part_of].append(part.content.text)
    return [(each, earlier[each.id]) for each in blocks]


def block(actor: Actor, memory: Memory) -> None:
    """Put every wording that the memory has had on the list, as one item."""
    # Admins read the shared list, and words that wait for agreement are still the person's.
    if Awaits.AGREEMENT in memory.shown.awaits:
        raise Invalid(
            "block_relearning", _("A proposal that the person has not agreed to cannot be blocked.")
        )
    others = memory.versions.exclude(awaits__contains=[Awaits.AGREEMENT]).order_by("-number")
    wordings: dict[tuple[str, str | None], Version] = {}
    for version in (memory.shown, *others):
        wordings.setdefault((version.content.plain_text(), version.content.key), version)
    rows = [
        Block(
            owner_id=memory.owner_id,
            content=Content(each.content.text, key=each.content.key),
            embedding=each.embedding,
            embedding_model=each.embedding_model,
        )
        for each in wordings.values()
    ]
    for row in rows[1:]:
        row.part_of = rows[0].id
    _add(rows, memory.subject_id)
    record(actor, Action.BLOCK_ADDED, rows[0], subject_id=memory.subject_id, **memory.event_details)


def note_declined(subject_id: UUID, version: Version) -> None:
    """Block a wording that the person has declined. The caller holds the person's lock.

    They asked us not to keep it, so only a fingerprint is stored.
    """
    memory, wording = version.memory, Wording.of_version(version)
    if memory.status == Status.ACTIVE and likeness.says_again(memory.shown, version):
        wording = Wording.of_whole(version.content)  # what they kept must not count as declined
    row = Block(
        owner_id=subject_id,
        cause=Cause.NOT_SHARED if memory.is_shared else Cause.DECLINED,
        content=Content(""),
        fingerprint=wording.fingerprint(subject_id),
    )
    _add([row], subject_id)


def _add(rows: list[Block], subject_id: UUID | None) -> None:
    Block.objects.bulk_create(rows, batch_size=1000)
    if subject_id:
        people.keep(subject_id)
    for row in rows:
        journal.write_row(_ADDED, row, row.owner_id)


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
    _remove(kept.id)


def _remove(block_id: UUID) -> None:
    rows = Block.objects.filter(Q(id=block_id) | Q(part_of=block_id))
    for row_id in {block_id, *rows.values_list("id", flat=True)}:
        journal.forget_row(_ADDED, row_id)
    rows.delete()


@journal.replays(_ADDED)
def _block_again(entry: JournalEntry) -> None:
    kept = journal.read_row(entry, Block)
    if kept and Owner.objects.filter(id=kept.owner_id).exists():
        Block.objects.bulk_create([kept], ignore_conflicts=True)


@journal.replays(_REMOVED)
def _unblock_again(entry: JournalEntry) -> None:
    _remove(entry.target_id)


def objection(actor: Actor, candidate: Version) -> Reason | None:
    """Return why the list forbids this, if it does. The caller holds the owner's lock."""
    kept = _blocks_of([candidate.owner_id, candidate.worked_for_id])
    if candidate.tenant_id != actor.tenant_id:
        with in_tenant(actor.tenant_id):  # a global memory is in another tenant than its person
            kept += _blocks_of([candidate.worked_for_id])
    covering = first_covering(kept, candidate)
    if covering is None:
        return None
    if covering.cause == Cause.FORGOTTEN:
        message = _("This, or its key, is on the list of things not to learn again.")
        return Reason("forgotten", message, Effect.REFUSE)
    return Reason("declined", _("The person was asked about this, and said no."), Effect.REFUSE)


def _blocks_of(owner_ids: list[UUID | None]) -> list[Block]:
    return list(Block.objects.filter(owner_id__in=filter(None, owner_ids)))


def first_covering(blocks: list[Block], version: Version) -> Block | None:
    if not blocks:
        return None
    content, is_private = version.content, version.owner_id == version.worked_for_id
    wording, whole = Wording.of_version(version), Wording.of_whole(content)

    def covers(kept: Block) -> bool:
        if kept.cause == Cause.NOT_SHARED and is_private:
            return False
        blocked = _wording_of(kept)
        return (
            bool(content.key and content.key == kept.content.key)
            or whole.checksum == blocked.checksum
            or wording.repeats(blocked, loosely=bool(version.categories))
        )

    return next(filter(covers, blocks), None)


def _wording_of(kept: Block) -> Wording:
    if kept.fingerprint:
        return Wording.from_fingerprint(kept.fingerprint)
    vector = kept.embedding
    return Wording.of(kept.content.text, None if vector is None else Embedded(kept.embedding_model, vector))


def listed_blocks(actor: Actor) -> QuerySet[Block]:
    return visible_blocks(actor).defer("embedding").order_by("-created_at")
