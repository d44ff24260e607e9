"""One context in the making: what was offered to it, what it took, and what it left out."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

from memories.recall.selection import Supply
from memories.search.ranking import Hit
from memories.vocabulary import Omission
from workflows.state.context import budget, pieces
from workflows.state.context.layout import Piece, Section


class Why(StrEnum):
    OVER_BUDGET = "over_budget"
    OUTSIDE_WINDOW = "outside_window"
    OVERRULED = "overruled"  # by a session value that has the memory's key as its name
    CLEAN_SESSION = "clean_session"
    PURPOSE_ENDED = "purpose_ended"  # the person has said no to it
    NOT_PERMITTED = "not_permitted"


@dataclass(frozen=True)
class Dropped:
    section: Section
    reason: Why
    count: int | None = None  # unknown where the store was not consulted


@dataclass(repr=False)
class Assembly:
    max_tokens: int
    offered: dict[Section, list[Piece]] = field(default_factory=dict)  # each with its most wanted first
    taken: dict[Section, list[Piece]] = field(default_factory=dict)
    dropped: list[Dropped] = field(default_factory=list)

    def drop(self, section: Section, reason: Why, count: int) -> None:
        if count:
            self.dropped.append(Dropped(section, reason, count))

    def fit(self) -> None:
        self.taken = budget.fit(self.offered, self.max_tokens)
        self.taken[Section.HISTORY].reverse()  # chosen from the latest back, and read from the earliest on
        for section, offered in self.offered.items():
            self.drop(section, Why.OVER_BUDGET, len(offered) - len(self.taken[section]))

    def fit_with(self, supply: Supply) -> Supply:
        """Fit everything, and return the supply as it went in, for the trace."""
        # A standing memory that also matches the query comes among the results, and must not lose its rank.
        hits = sorted(
            [*supply.standing, *supply.results], key=lambda hit: hit.memory.standing and bool(hit.outdated_by)
        )
        # An update goes with what it outdates, or it would come after it.
        first = {each for hit in hits if hit.memory.standing for each in (hit.memory.id, hit.outdated_by)}
        names = {str(piece.data["name"]).casefold() for piece in self.offered.get(Section.VALUES, ())}
        overruled = [hit for hit in hits if _key_of(hit) in names]
        for section, standing in ((Section.STANDING, True), (Section.MEMORIES, False)):
            ours = [hit for hit in hits if (hit.memory.id in first) == standing]
            self.offered[section] = [
                pieces.of_memory(hit, is_disputed=hit.memory.id in supply.conflicts)
                for hit in ours
                if hit not in overruled
            ]
            self.drop(section, Why.OVERRULED, len(ours) - len(self.offered[section]))
        self.fit()

        went_in = {piece.ref for piece in [*self.taken[Section.STANDING], *self.taken[Section.MEMORIES]]}
        left_out = {
            hit: Omission.OVERRULED if hit in overruled else Omission.OVER_BUDGET
            for hit in hits
            if str(hit.memory.id) not in went_in
        }
        return replace(
            supply,
            results=_without(supply.results, left_out),
            standing=_without(supply.standing, left_out),
            left_out=supply.left_out | left_out,
        )


def _key_of(hit: Hit) -> str | None:
    content = hit.memory.content
    return content.key.casefold() if content and content.key else None


def _without(hits: Sequence[Hit], left_out: dict[Hit, Omission]) -> list[Hit]:
    return [hit for hit in hits if hit not in left_out]
