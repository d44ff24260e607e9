"""Lists what a recall could supply for a person, for callers that page or look up and have no query."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from uuid import UUID

from django.utils import timezone

from governance.actions import action
from governance.actors import AgentActor
from governance.people.subjects import ensure_subject
from governance.permissions import Permission
from governance.policy.purposes import purpose_for
from governance.vocabulary import Scope
from memories.access import reading
from memories.access.allowance import Allowance
from memories.recall import recalling
from memories.recall.conflicts import touching
from memories.recall.facts import load_facts
from memories.recall.selection import Question
from memories.search import cache
from memories.versions.snapshots import Snapshot

_BATCH = 500


@dataclass(frozen=True, kw_only=True, repr=False)
class Portion:
    id: UUID | None = None
    key: str | None = None
    offset: int = 0
    limit: int = 50

    def may_hold(self, memory: Snapshot) -> bool:
        key = memory.content.key if memory.content else None
        return self.key in {None, key}


@action(Permission.MEMORIES_READ)
def list_recallable(actor: AgentActor, question: Question, portion: Portion) -> list[Snapshot]:
    """Those under the question's `key_prefix` come first, then private ones, each by their latest change."""
    question = recalling.with_checked_filters(actor, question)
    facts = load_facts(actor, question.subject, timezone.now())
    context, subject_id = facts.context, facts.subject_id
    purpose = purpose_for(actor, question.purpose, context.purposes)
    memories = [each for index in cache.indexes_of(facts.owners) for each in index.memories(portion.id)]
    choices = context.choices(subject_id)
    allowance = Allowance(context.policy, purpose, choices, actor.sensitivities, timezone.now())
    wanted = [
        each
        for each in memories
        if portion.may_hold(each)
        and question.wants(each)
        and allowance.concerns(each)
        and not allowance.objection_to(each)
    ]
    wanted.sort(
        key=lambda each: (question.has_prefix(each), each.scope == Scope.USER, each.updated_at, each.id),
        reverse=True,
    )
    in_use = _without_overruled(wanted, [owner.id for owner in facts.owners] if facts.has_conflicts else [])
    page = list(islice(in_use, portion.offset, portion.offset + portion.limit))
    if page and subject_id is None and question.subject is not None:
        subject_id = ensure_subject(actor, question.subject).id
    return reading.note_reading(actor, page, subject_id)


def _without_overruled(memories: list[Snapshot], owner_ids: list[UUID]) -> Iterator[Snapshot]:
    """Leave out a wider memory to which the person, or a team of theirs, has an exception."""
    for start in range(0, len(memories), _BATCH):
        batch = memories[start : start + _BATCH]
        lost = {conflict.loser_id for conflict in touching({each.id for each in batch}, owner_ids)}
        yield from (each for each in batch if each.id not in lost)
