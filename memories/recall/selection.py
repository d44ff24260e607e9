"""Chooses what to supply from a ranking: what is allowed at this instant, asked for, and within budget."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from itertools import takewhile
from typing import Any
from uuid import UUID

from governance.vocabulary import Scope
from memories.access.allowance import Allowance
from memories.models import Conflict
from memories.recall.succession import Succession
from memories.search import filtering
from memories.search.ranking import Hit, Ranking
from memories.versions import authority
from memories.versions.snapshots import Snapshot
from memories.vocabulary import Omission

MAX_LIMIT = 100
MAX_STANDING = 5
MAX_LEFT_OUT = 20


@dataclass(frozen=True, kw_only=True, repr=False)
class Question:
    subject: str | None = None
    query: str
    limit: int = 10
    purpose: str | None = None
    tags: Collection[str] = ()
    kind: Collection[str] = ()
    scope: Collection[str] = ()
    metadata: Mapping[str, Any] = field(default_factory=dict)
    value: Mapping[str, Any] = field(default_factory=dict)
    key_prefix: str = ""
    or_key_outside: str = ""  # beside those under `key_prefix`, all that are not under this
    team: str | None = None
    owner_id: UUID | None = None  # the team's, once it has been looked up
    min_score: float = 0
    standing: bool = True  # False for a caller that has nowhere to put them
    max_tokens: int | None = None

    def wants_such(self, memory: Snapshot) -> bool:
        """The filters that need no content."""
        return (not self.kind or memory.kind in self.kind) and (not self.scope or memory.scope in self.scope)

    def wants(self, memory: Snapshot) -> bool:
        content = memory.content
        return (
            content is not None
            and self.wants_such(memory)
            and set(self.tags) <= set(content.tags)
            and filtering.satisfies(content.metadata, self.metadata)
            and filtering.satisfies(content.value, self.value)
            and self.owner_id in {None, memory.owner_id}
            and (self.has_prefix(memory) or not (content.key or "").startswith(self.or_key_outside))
        )

    def has_prefix(self, memory: Snapshot) -> bool:
        return memory.content is not None and (memory.content.key or "").startswith(self.key_prefix)


@dataclass(frozen=True)
class Supply:
    results: list[Hit]
    standing: list[Hit]
    left_out: dict[Hit, Omission]
    conflicts: dict[UUID, list[UUID]]  # for each supplied memory, those that it is in open conflict with


def select(
    ranking: Ranking,
    question: Question,
    allowance: Allowance,
    owner_ids: Collection[UUID],
    overruled: frozenset[object] = frozenset(),
) -> Supply:
    left_out: dict[Hit, Omission] = {}

    def take(hits: Iterable[Hit], most: int) -> list[Hit]:
        taken: list[Hit] = []
        for hit in (each for each in hits if allowance.concerns(each.memory)):
            if objection := allowance.objection_to(hit.memory):
                left_out[hit] = objection
                taken += [hit] if objection == Omission.SUPERSEDED else []  # it leads to its successor
            elif hit.memory.id in overruled:
                left_out[hit] = Omission.SUPERSEDED
            elif most:
                taken.append(hit)
                most -= 1
            else:
                break
        return taken

    def is_worth_reading(profile: Snapshot) -> bool:
        """Once the trace has its fill of omissions, pass over all that `take` would leave out as well."""
        return allowance.concerns(profile) and (
            len(left_out) < MAX_LEFT_OUT or allowance.objection_to(profile) in {None, Omission.SUPERSEDED}
        )

    relevant = ranking.relevant(lambda profile: question.wants_such(profile) and is_worth_reading(profile))
    good_enough = takewhile(lambda hit: hit.score >= question.min_score, relevant)
    results = take((hit for hit in good_enough if question.wants(hit.memory)), question.limit)
    always = ranking.standing(allowance.concerns) if question.standing else ()
    standing = take(sorted(always, key=_weight, reverse=True), MAX_STANDING)
    standing = [hit for hit in standing if hit not in left_out]
    succession = Succession([*standing, *results], ranking, allowance, owner_ids)
    results = succession.newer_first(results, question.wants, overruled)[: question.limit]
    standing = succession.newer_first(standing, lambda _memory: True, overruled)
    # Standing memories are the ones that must not be missed, so they are paid for first.
    chosen, conflicts = list(dict.fromkeys([*standing, *results])), succession.conflicts
    if lost := {each.loser_id for each in conflicts} & {hit.memory.id for hit in chosen}:
        # Choose again, so that a memory to which there is an exception does not take the exception's place.
        return select(ranking, question, allowance, owner_ids, overruled | lost)
    budget = question.max_tokens
    for hit in chosen:
        cost = count_tokens(hit.memory.text)
        if budget is not None and cost > budget:
            left_out[hit] = Omission.OVER_BUDGET
        elif budget is not None:
            budget -= cost
    marks: dict[UUID, list[UUID]] = {}
    for each in (
        conflict
        for conflict in conflicts
        if not conflict.resolution and conflict.kind != Conflict.Kind.UPDATE
    ):
        marks.setdefault(each.older_id, []).append(each.newer_id)
        marks.setdefault(each.newer_id, []).append(each.older_id)
    return Supply(
        [hit for hit in results if hit not in left_out],
        [hit for hit in standing if hit not in left_out and hit not in results],
        dict(list(left_out.items())[-MAX_LEFT_OUT:]),
        marks,
    )


def count_tokens(text: str) -> int:
    """Estimate high: no one tokenizer is the host's, and they need about three bytes or more for a token."""
    return -(-len(text.encode(errors="replace")) // 3)


def _weight(hit: Hit) -> tuple[bool, int, datetime]:
    return hit.memory.scope == Scope.USER, *authority.precedence(hit.memory.source, hit.memory.observed_at)
