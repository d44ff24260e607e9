"""Finds the versions that a suspicion names, and every other that their words have reached."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from audit.models import Event
from audit.vocabulary import Action
from governance.errors import Invalid
from governance.models import Agent, Staff
from governance.tenancy import INSTALLATION_ID, current_tenant_id, in_tenant
from governance.vocabulary import Scope
from memories.models import Conflict, Derivation, Memory, Version
from memories.versions import provenance
from memories.versions.provenance import Life, Revision
from memories.vocabulary import State
from workflows.compliance.incidents import wording

Named = tuple[UUID, int]  # a memory, and the number of one of its versions


@dataclass(frozen=True, kw_only=True)
class Suspicion:
    """A version is suspect if it meets all that is given."""

    since: datetime
    until: datetime | None = None
    agent_id: UUID | None = None
    key_id: UUID | None = None
    source: str = ""
    source_ref: str | None = None  # the start of a reference, so that a whole site or folder can be named

    def check(self) -> None:
        if not (self.agent_id or self.key_id or self.source or self.source_ref):
            raise Invalid("agent_id", _("Name an agent, a key or a source."))
        if self.since > (self.until or timezone.now()):
            raise Invalid("since", _("The start has to lie before the end, and in the past."))


@dataclass(frozen=True)
class Suspect:
    memory_id: UUID
    memory: Memory | None  # None once its person has been erased
    life: Life
    numbers: set[int]
    derived: bool  # the words came to it from another memory

    @property
    def versions(self) -> list[Version]:
        return [each.version for each in self.life.revisions if each.version and each.number in self.numbers]

    @property
    def in_play(self) -> Memory | None:
        """The memory, if a suspect version of it serves or waits."""
        stands = any(each.state in {State.CURRENT, State.PENDING} for each in self.versions)
        return self.memory if self.memory and self.memory.head_id and stands else None


def find(suspicion: Suspicion) -> list[Suspect]:
    """Search the present tenant, and the global memories that its agents and staff have written."""
    suspicion.check()
    found: dict[UUID, Suspect] = {}
    _spread(found, set(_matches(suspicion)))
    if current_tenant_id() != INSTALLATION_ID:
        ours = [*Agent.objects.values_list("id", flat=True), *Staff.objects.values_list("id", flat=True)]
        with in_tenant(INSTALLATION_ID):
            _spread(found, set(_matches(suspicion, ours)), _offered(found.values()))
    return list(found.values())


def _matches(suspicion: Suspicion, authors: list[UUID] | None = None) -> Iterator[Named]:
    period = suspicion.since, suspicion.until or timezone.now()
    key_id = suspicion.key_id and str(suspicion.key_id)
    written = Version.objects.filter(
        _given(author_id=suspicion.agent_id, author_key_id=key_id, source=suspicion.source),
        _given(author_id__in=authors),
        created_at__range=period,
    )
    if start := suspicion.source_ref:
        for each in written.defer("embedding"):
            if (each.content.source_ref or "").startswith(start):
                yield each.memory_id, each.number
        return
    yield from written.values_list("memory_id", "number")
    # The events also know the versions that have been removed. They hold no source reference.
    events = Event.objects.filter(
        _given(actor_id=suspicion.agent_id, details__key_id=key_id, details__source=suspicion.source),
        _given(actor_id__in=authors),
        tenant_id=current_tenant_id(),
        action__in=provenance.WRITES,
        timestamp__range=period,
    )
    if current_tenant_id() != INSTALLATION_ID:
        events = events.exclude(details__scope=Scope.GLOBAL)
    named = events.values_list("resource_id", "details__version_after")
    yield from ((memory_id, number) for memory_id, number in named if memory_id)


def _given(**conditions: object) -> Q:
    return Q(**{name: value for name, value in conditions.items() if value is not None and value != ""})


def _spread(found: dict[UUID, Suspect], matches: set[Named], reached: Iterable[Named] = ()) -> None:
    """Follow the words within each memory and on to others, until they reach nothing new."""
    direct = {memory_id for memory_id, _number in matches}
    fresh = matches.union(reached)
    while fresh:
        numbers: dict[UUID, set[int]] = defaultdict(set)
        for memory_id, number in fresh:
            numbers[memory_id].add(number)
        lives, memories = provenance.lives_of(numbers), Memory.objects.in_bulk(numbers)
        for memory_id, life in lives.items():
            known = found[memory_id].numbers if memory_id in found else set()
            followed = wording.follow(life, known | numbers[memory_id])
            found[memory_id] = Suspect(
                memory_id, memories.get(memory_id), life, followed, memory_id not in direct
            )
        grown = {memory_id: found[memory_id] for memory_id in numbers}
        onward = {*_derived(grown), *_merged(grown), *_rewritten(grown), *_refiled(grown)}
        onward.update(_offered(grown.values()))
        fresh = {
            (key, number) for key, number in onward if key not in found or number not in found[key].numbers
        }


def _derived(parents: Collection[UUID]) -> Iterator[Named]:
    """An edit drops `derived_from`, so this looks at every version of a child, and not only its latest."""
    children = set(Derivation.objects.filter(parent_id__in=parents).values_list("child_id", flat=True))
    for child_id, life in provenance.lives_of(children).items():
        naming = [
            each
            for each in life.revisions
            if each.version and any(parent in parents for parent in each.version.derived_from)
        ]
        removed = [each for each in life.revisions if each.version is None]
        yield from ((child_id, each.number) for each in naming or removed)


def _merged(suspects: dict[UUID, Suspect]) -> Iterator[Named]:
    """A merged wording holds both sides. An undo clears the conflict's row, so this reads the events."""
    merges = list(
        _naming(suspects, Action.CONFLICT_RESOLVED).filter(details__resolution=Conflict.Resolution.MERGE)
    )
    lives = provenance.lives_of({UUID(merge.details["pair"][1]) for merge in merges})
    for merge in merges:
        older_id, newer_id = map(UUID, merge.details["pair"])
        if merged := _written_for(merge, lives[newer_id]):
            sides = [suspects[each] for each in (older_id, newer_id) if each in suspects]
            if any(
                _went_into(side, merged.number if side.memory_id == newer_id else None, merge)
                for side in sides
            ):
                yield newer_id, merged.number


def _written_for(merge: Event, life: Life) -> Revision | None:
    for each in reversed(life.revisions):
        if each.written and each.written.id < merge.id:
            return each if each.written.correlation_id == merge.correlation_id else None
    return None


def _went_into(side: Suspect, merged_number: int | None, merge: Event) -> bool:
    serving = side.life.serving_at(merge.timestamp, other_than=merged_number)
    return serving is not None and serving.number in side.numbers


def _rewritten(suspects: Collection[UUID]) -> Iterator[Named]:
    """For an erasure, an officer can write a shared memory anew without its person."""
    for details in _naming(suspects, Action.ERASURE_RULED).values_list("details", flat=True):
        if details.get("replacement_id") and UUID(details["memory_id"]) in suspects:
            yield UUID(details["replacement_id"]), 1


def _refiled(suspects: dict[UUID, Suspect]) -> Iterator[Named]:
    for new_id, details in _naming(suspects, Action.MEMORY_REFILED).values_list("resource_id", "details"):
        origin = suspects.get(UUID(details["from_id"]))
        if new_id and origin and details["from_version"] in origin.numbers:
            yield new_id, details["version"]


def _offered(suspects: Iterable[Suspect]) -> list[Named]:
    """An agent can propose a private memory's words for sharing without naming that memory."""
    private = {
        (version.owner_id, version.content.plain_text())
        for suspect in suspects
        if suspect.memory and not suspect.memory.is_shared
        for version in suspect.versions
    }
    offers = Version.objects.filter(
        worked_for_id__in={owner for owner, _text in private}, needed_agreement=True
    )
    return [
        (each.memory_id, each.number)
        for each in offers.defer("embedding")
        if (each.worked_for_id, each.content.plain_text()) in private
    ]


def _naming(memory_ids: Collection[UUID], action: Action) -> QuerySet[Event]:
    return Event.objects.filter(
        tenant_id=current_tenant_id(), action=action, appearances__memory_id__in=memory_ids
    ).distinct()
