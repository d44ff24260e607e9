"""What has been deleted or corrected, so that words from before that moment do not bring it back.

A deletion leaves digests for good, which recognise the same words or key. For as long as a conversation from
before it may still be learned from, it also leaves a fingerprint, which recognises other words.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from uuid import UUID

from django.db.models import F, Q, QuerySet
from django.utils.translation import gettext as _

from governance.journal import records
from memories.admission import candidates
from memories.admission.reasons import Effect, Reason
from memories.lifecycle import likeness
from memories.lifecycle.likeness import Wording
from memories.models import Memory, Tombstone, Version
from memories.versions import authority, transitions
from memories.vocabulary import State, Status

FINGERPRINT_LIFE = timedelta(days=7)
LONG_AGO = datetime.min.replace(tzinfo=UTC)  # an import without a date may be older than any deletion
_MOST = 500  # wordings that one deletion fingerprints, and that one look-up compares


@dataclass(frozen=True, repr=False)
class Retraction:
    wording: Wording
    at: datetime
    successor: Version | None = None  # None if it was deleted

    @property
    def is_persons_own(self) -> bool:
        """Whether the person took it back, as opposed to an assistant that updated its notes."""
        return self.successor is None or self.successor.source in authority.FIRST_HAND


def mark_deleted(memories: Sequence[Memory]) -> None:
    theirs = Version.objects.filter(memory__in=memories)
    latest = theirs.filter(owner_id=F("worked_for_id")).order_by("-created_at")[:_MOST]
    prints = {bytes(each.text_digest): Wording.of_version(each).fingerprint(each.owner_id) for each in latest}
    digests = theirs.values_list("owner_id", "text_digest", "memory__key_digest").distinct()
    rows = [
        Tombstone(owner_id=owner_id, text_digest=text, key_digest=key, fingerprint=prints.get(bytes(text)))
        for owner_id, text, key in digests
    ]
    Tombstone.objects.bulk_create(rows, batch_size=1000)
    records.keep(Tombstone, [row.id for row in rows])


def deleted_after(
    learned_at: datetime | None, candidate: Version, purpose: str, merged_ids: Sequence[UUID]
) -> Reason | None:
    """Return why the candidate is too late, if it was deleted after it was learned."""
    owner_id, content = candidate.owner_id, candidate.content
    texts = [candidates.text_digest_of(each, content) for each in (owner_id, *merged_ids)]
    keys = [
        key for each in (owner_id, *merged_ids) if (key := transitions.key_digest(each, purpose, content.key))
    ]
    stones = Tombstone.objects.filter(
        Q(text_digest__in=texts) | Q(key_digest__in=keys) | Q(fingerprint__isnull=False),
        owner_id__in=[owner_id, candidate.worked_for_id],
        created_at__gt=learned_at or LONG_AGO,
    )
    if not stones:
        return None
    wording = Wording.of_version(candidate)
    for stone in stones:
        if (
            stone.fingerprint is None
            or bytes(stone.key_digest or b"") in keys
            or wording.repeats(Wording.from_fingerprint(stone.fingerprint))
        ):
            message = _("This was deleted after you learned it, so it is not kept.")
            return Reason("forgotten", message, Effect.REFUSE)
    return None


def corrected_after(learned_at: datetime | None, candidate: Version) -> Memory | None:
    """Return the memory that said this, and has been corrected or set aside since it was learned."""
    wording = Wording.of_version(candidate)
    for each in _corrections(candidate.owner_id, learned_at or LONG_AGO):
        if each.successor and wording.repeats(each.wording):
            return each.successor.memory
    return None


def _replaced() -> QuerySet[Version]:
    """Return the wordings that served once, and have given way to others."""
    reworded = Q(state=State.REPLACED, served_from__isnull=False) & ~Q(
        text_digest=F("memory__head__text_digest")
    )
    return Version.objects.filter(reworded | Q(memory__status=Status.SUPERSEDED), memory__head__isnull=False)


def _corrections(owner_id: UUID, moment: datetime) -> list[Retraction]:
    later = Q(memory__head__observed_at__gt=moment) | Q(
        memory__status=Status.SUPERSEDED, memory__updated_at__gt=moment
    )
    earlier = _replaced().filter(later, owner_id=owner_id).select_related("memory__head")
    return [
        Retraction(Wording.of_version(each), each.served_until or each.memory.updated_at, each.memory.shown)
        for each in earlier.order_by("-created_at")[:_MOST]
    ]


def since(subject_id: UUID, moment: datetime) -> list[Retraction]:
    stones = Tombstone.objects.filter(owner_id=subject_id, created_at__gt=moment, fingerprint__isnull=False)
    deletions = [
        Retraction(Wording.from_fingerprint(each.fingerprint), each.created_at)
        for each in stones.order_by("-created_at")[:_MOST]
        if each.fingerprint
    ]
    return [*deletions, *_corrections(subject_id, moment)]


def overtaking(retractions: Sequence[Retraction], text: str, said_at: datetime) -> Retraction | None:
    """Return what has taken these words back since they were said, if anything has."""
    later = [each for each in retractions if each.at > said_at]
    if not later:
        return None
    wording = Wording.of(text)
    near = [each for each in later if not set(wording.terms).isdisjoint(each.wording.terms)]
    if not near:
        return None
    wording = wording.with_meaning()
    return next((each for each in near if _takes_back(each, wording)), None)


def _takes_back(retraction: Retraction, wording: Wording) -> bool:
    if retraction.successor and not retraction.successor.memory.is_superseded:
        standing = Wording.of_version(retraction.successor)
        # Words that are as like the correction as the error must match the error closely.
        if wording.repeats(standing):
            return wording.checksum != standing.checksum and wording.repeats(retraction.wording)
    return wording.repeats(retraction.wording, loosely=True)


def without(retractions: Sequence[Retraction], text: str, said_at: datetime) -> str:
    """Return the text with a mark in place of each sentence that has been taken back."""
    if all(each.at <= said_at for each in retractions):
        return text
    for sentence in likeness.sentences(text):
        if retraction := overtaking(retractions, sentence, said_at):
            text = text.replace(
                sentence, "[since corrected]" if retraction.successor else "[since forgotten]"
            )
    return text
