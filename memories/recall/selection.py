"""Chooses what to supply from a ranking: what is allowed at this instant, asked for, and within budget."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import islice

from governance.choices import Choices
from governance.models import Purpose
from governance.vocabulary import Scope
from memories import authority
from memories.recall.ranking import Hit, Ranking
from memories.snapshots import Snapshot

MAX_LIMIT = 100
MAX_STANDING = 5


@dataclass(frozen=True, kw_only=True, repr=False)
class Question:
    subject: str | None = None
    query: str
    limit: int = 10
    purpose: str | None = None
    tags: Sequence[str] = ()
    max_tokens: int | None = None


@dataclass(frozen=True)
class Allowance:
    """What may be supplied now. It is checked on every recall, whatever the cache holds."""

    purpose: Purpose
    choices: Choices
    sensitivities: frozenset[str]
    now: datetime

    def covers(self, memory: Snapshot) -> bool:
        if memory.purpose != self.purpose.slug and memory.scope != Scope.GLOBAL:
            return False
        if (
            memory.restrictions
            or memory.expires_at <= self.now
            or memory.sensitivity not in self.sensitivities
        ):
            return False
        if memory.scope == Scope.USER:
            return not self.choices.recall_paused and self.choices.cover(self.purpose, memory.categories)
        return not self.choices.has_ended(self.purpose.slug)


@dataclass(frozen=True)
class Supply:
    results: list[Hit]
    standing: list[Hit]


def select(ranking: Ranking, question: Question, allowance: Allowance) -> Supply:
    wanted = (hit for hit in ranking.relevant() if allowance.covers(hit.memory) and _has_tags(hit, question))
    results = list(islice(wanted, question.limit))
    always = sorted(
        (hit for hit in ranking.standing() if allowance.covers(hit.memory)), key=_weight, reverse=True
    )
    standing = always[:MAX_STANDING]
    if question.max_tokens is not None:
        # Standing memories are the ones that must not be missed, so they are paid for first.
        affordable = _within(dict.fromkeys([*standing, *results]), question.max_tokens)
        results, standing = ([hit for hit in hits if hit in affordable] for hits in (results, standing))
    return Supply(results, [hit for hit in standing if hit not in results])


def count_tokens(text: str) -> int:
    """Estimate high: no one tokenizer is the host's, and they need about three bytes or more for a token."""
    return -(-len(text.encode(errors="replace")) // 3)


def _has_tags(hit: Hit, question: Question) -> bool:
    return hit.memory.content is not None and set(question.tags) <= set(hit.memory.content.tags)


def _weight(hit: Hit) -> tuple[bool, int, datetime]:
    return hit.memory.scope == Scope.USER, *authority.precedence(hit.memory.source, hit.memory.observed_at)


def _within(hits: Iterable[Hit], budget: int) -> set[Hit]:
    chosen = set()
    for hit in hits:
        cost = count_tokens(hit.memory.content.text if hit.memory.content else "")
        if cost <= budget:
            chosen.add(hit)
            budget -= cost
    return chosen
