"""What has to give way when two people's choices and memories become one person's."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from operator import itemgetter
from uuid import UUID

from django.utils import timezone

from governance.models import ConsentRecord, Owner, Subject
from governance.people.choices import Choices, Stance, choices_on
from memories.access.loaders import live
from memories.lifecycle import blocks, likeness
from memories.models import Block, Conflict, Memory, Version
from memories.review import consent
from memories.versions import authority, transitions
from memories.vocabulary import Kind, Restriction, Status

Act = ConsentRecord.Act


@dataclass(frozen=True)
class Clash:
    """Two memories with one key, or with the same words."""

    winner: Memory
    loser: Memory

    @property
    def sets_aside(self) -> bool:
        return self.winner.status == self.loser.status == Status.ACTIVE


@dataclass(frozen=True)
class Plan:
    choices: Choices
    refused: list[Version] = field(default_factory=list)  # what one of the two has said no to
    clashes: list[Clash] = field(default_factory=list)
    to_pause: list[Memory] = field(default_factory=list)

    @property
    def deleted_ids(self) -> set[UUID]:
        return {each.memory_id for each in self.refused if each.memory.head_id == each.id}


def plan(former: Subject, person: Subject) -> Plan:
    choices = _stricter(former, person)
    refused = [each for one in (former, person) for each in _refused(one, choices)]
    leaving = Plan(choices, refused).deleted_ids
    theirs, ours = (_memories(one, leaving) for one in (former, person))
    to_pause = [*_unwanted(ours, former, theirs), *_unwanted(theirs, person, ours)]
    return Plan(choices, refused, list(_clashes(theirs, ours)), to_pause)


def carry_out(owner: Owner, planned: Plan) -> None:
    """The rows have moved by now. None of this is journalled, since the merge's own entry repeats it."""
    for clash in planned.clashes:
        _give_way(owner, clash)
    for memory in live().filter(id__in=[each.id for each in planned.to_pause]):
        memory.restrictions = [*memory.restrictions, Restriction.SUPPRESSED]
        transitions.save(owner, memory)


def _stricter(former: Subject, person: Subject) -> Choices:
    """A no stands against a yes. Having said nothing is no choice, so it takes nothing away."""
    first, second = choices_on(former), choices_on(person)
    withdrawn = _withdrawn(former) | _withdrawn(person)
    stances = {}
    for slug in first.stances.keys() | second.stances.keys():
        both = first.on(slug), second.on(slug)
        if any(each.granted is False for each in both):
            stances[slug] = Stance(False)
            continue
        agreed = {name for each in both for name in each.categories if (slug, name) not in withdrawn}
        notice = min(filter(None, (each.notice for each in both)), default=None)
        stances[slug] = Stance(any(each.granted for each in both) or None, tuple(sorted(agreed)), notice)
    return Choices(
        stances,
        learning_paused=first.learning_paused or second.learning_paused,
        recall_paused=first.recall_paused or second.recall_paused,
        restricted=first.restricted or second.restricted,
        gaps=(*first.gaps, *second.gaps),
        stopped_at=dict(
            sorted([*first.stopped_at.items(), *second.stopped_at.items()], key=itemgetter(1), reverse=True)
        ),
    )


def _withdrawn(subject: Subject) -> set[tuple[str, str]]:
    """Return each purpose and category that they took back, and have not agreed to since."""
    records = ConsentRecord.objects.filter(subject_id=subject.id, act=Act.WITHDRAWN)
    choices = choices_on(subject)
    return {
        (each.notice.purpose.slug, name)
        for each in records.select_related("notice__purpose")
        for name in choices.lacking(each.notice.purpose.slug, each.categories)
    }


def _refused(subject: Subject, merged: Choices) -> Iterator[Version]:
    own = choices_on(subject)
    for slug in merged.stances:
        if merged.has_ended(slug):
            yield from consent.affected_by_withdrawal(subject.id, slug, ())
        elif lost := merged.lacking(slug, own.on(slug).categories):
            yield from consent.affected_by_withdrawal(subject.id, slug, lost)


def _memories(subject: Subject, leaving: set[UUID]) -> list[Memory]:
    memories = live().filter(owner_id=subject.id).order_by("created_at", "id")
    return [each for each in memories if each.id not in leaving]


def _unwanted(memories: list[Memory], other: Subject, others: list[Memory]) -> list[Memory]:
    """Return those whose words the other has paused, or has asked never to be learned again."""
    paused, kept = (
        [each.shown for each in others if each.is_paused],
        list(Block.objects.filter(owner=other.id)),
    )
    return [
        each
        for each in memories
        if not each.is_paused
        and (
            any(likeness.says_again(each.shown, one) for one in paused)
            or blocks.first_covering(kept, each.shown)
        )
    ]


def _clashes(theirs: list[Memory], ours: list[Memory]) -> Iterator[Clash]:
    def name(memory: Memory) -> tuple[str, ...]:
        content = memory.shown.content
        day = str(memory.shown.observed_at.date()) if memory.shown.kind == Kind.EPISODE else ""
        return (memory.purpose, content.key) if content.key else (memory.purpose, day, *content.gist())

    named = defaultdict(list)
    for memory in ours:
        named[name(memory)].append(memory)
    for memory in theirs:
        if namesakes := named[name(memory)]:
            yield Clash(*sorted((namesakes.pop(), memory), key=_weight, reverse=True))


def _weight(memory: Memory) -> tuple[object, ...]:
    head = memory.shown
    serves = memory.status == Status.ACTIVE and not memory.has_expired
    return serves, authority.precedence(head.source, head.reaffirmed_at or head.observed_at)


def _give_way(owner: Owner, clash: Clash) -> None:
    """The loser gives up its key, and is set aside by a decision that the person can see and undo."""
    loser = live().select_related("pending").get(id=clash.loser.id)
    same = loser.shown.content.gist() == clash.winner.shown.content.gist()
    for version in {loser.shown, loser.pending or loser.shown}:
        if version.content.key:
            version.content = replace(version.content, key=None)
            version.save(update_fields=["content"])
    loser.key_digest = None
    if clash.sets_aside:
        loser.status = Status.SUPERSEDED
        older, newer = sorted((loser, clash.winner), key=lambda each: each.shown.observed_at)
        Conflict.objects.create(
            owner=owner,
            older_id=older.id,
            newer_id=newer.id,
            kind=Conflict.Kind.PARAPHRASE if same else Conflict.Kind.CONTRADICTION,
            rule="merged_people",
            resolution=Conflict.Resolution.KEEP_NEW if older is loser else Conflict.Resolution.KEEP_OLD,
            resolved_at=timezone.now(),
        )
    transitions.save(owner, loser)
