"""Which earlier version each version of a memory was made from.

A version is removed when it expires, and its words can live on in a renewal or an edit. So the answers come
from the audit events as well as from the versions that remain.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from audit.models import Event
from audit.vocabulary import Action, ActorType, Decision
from memories.models import Version
from memories.vocabulary import State

WRITES = Action.MEMORY_CREATED, Action.MEMORY_UPDATED
_ADMISSIONS = Action.REVIEW_APPROVED, Action.MEMORY_ACCEPTED


@dataclass
class Revision:
    """One version of a memory as its row or, once that is removed, its event tells of it."""

    number: int
    version: Version | None = None  # None once it has been removed
    written: Event | None = None  # None for a copy: a renewal, a roll-back or an undone merge
    served_from: datetime | None = None

    @property
    def is_copy(self) -> bool:
        return self.written is None

    @property
    def is_by_staff(self) -> bool:
        return self.written is not None and self.written.actor_type == ActorType.STAFF

    @property
    def was_left_waiting(self) -> bool:
        return self.served_from is None and not (self.version and self.version.state == State.REJECTED)


@dataclass(frozen=True)
class Life:
    revisions: list[Revision]  # oldest first

    def numbered(self, number: int | None) -> Revision | None:
        position = self._position(number or 0)
        return next((each for each in self.revisions[position : position + 1] if each.number == number), None)

    def serving_at(self, moment: datetime, *, other_than: int | None = None) -> Revision | None:
        served = (each for each in reversed(self.revisions) if each.number != other_than)
        return next((each for each in served if each.served_from and each.served_from <= moment), None)

    def base_of(self, revision: Revision) -> Revision | None:
        if revision.written and "based_on" in revision.written.details:
            return self.numbered(revision.written.details["based_on"])
        # Where no event says, staff have edited the proposal that waited, and anyone else what served.
        earlier = self.revisions[: self._position(revision.number)]
        if not earlier:
            return None
        if revision.is_by_staff and earlier[-1].was_left_waiting:
            return earlier[-1]
        return next((each for each in reversed(earlier) if each.served_from), earlier[-1])

    def _position(self, number: int) -> int:
        return bisect_left(self.revisions, number, key=lambda each: each.number)


def lives_of(memory_ids: Collection[UUID]) -> dict[UUID, Life]:
    known: dict[UUID | None, dict[int, Revision]] = defaultdict(dict)
    for version in Version.objects.filter(memory_id__in=memory_ids).defer("embedding"):
        known[version.memory_id][version.number] = Revision(
            version.number, version, None, version.served_from
        )
    for event in Event.objects.filter(resource_id__in=memory_ids, action__in=[*WRITES, *_ADMISSIONS]):
        number = event.details.get("version_after") or event.details["version"]
        revision = known[event.resource_id].setdefault(number, Revision(number))
        if event.action in WRITES:
            revision.written = event
        if event.policy_decision == Decision.ALLOW:
            revision.served_from = revision.served_from or event.timestamp
    return {each: Life([known[each][number] for number in sorted(known[each])]) for each in memory_ids}


@dataclass(frozen=True)
class Origin:
    """The version whose words staff have edited, or a renewal has copied."""

    version: int
    author_type: str
    author_id: UUID | None
    worked_for_id: UUID | None
    source: str
    source_ref: str | None  # None also once that version has been removed


def origins(versions: Iterable[Version]) -> dict[UUID, Origin]:
    """Return, by the version's id, where the words came from, for those that are not their author's own."""
    reworked = [each for each in versions if each.number > 1 and each.author_type != ActorType.AGENT]
    lives = lives_of({each.memory_id for each in reworked})
    found = {each.id: _origin(lives[each.memory_id], each.number) for each in reworked}
    return {version_id: origin for version_id, origin in found.items() if origin}


def _origin(life: Life, number: int) -> Origin | None:
    first = life.numbered(number)
    while first and (first.is_by_staff or first.is_copy) and (base := life.base_of(first)):
        first = base
    if first is None or first.number == number:
        return None
    if version := first.version:
        author = version.author_type, version.author_id, version.worked_for_id
        return Origin(first.number, *author, version.source, version.content.source_ref)
    if event := first.written:
        author = event.actor_type, event.actor_id, event.subject_id
        return Origin(first.number, *author, event.details["source"], None)
    return None
