"""Puts an update before the memory that it replaces, even if only the older one answers the query."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from uuid import UUID

from memories.access.allowance import Allowance
from memories.models import Conflict
from memories.recall.conflicts import touching
from memories.search.ranking import Hit, Ranking
from memories.versions.snapshots import Snapshot
from memories.vocabulary import Omission, Status


class Succession:
    def __init__(
        self, hits: Sequence[Hit], ranking: Ranking, allowance: Allowance, owner_ids: Collection[UUID]
    ) -> None:
        """Follow the hits' conflicts to their newer sides, and on from there."""
        found: dict[UUID, Conflict] = {}
        self._successors: dict[UUID, Hit] = {}
        reached = {hit.memory.id: hit for hit in hits}
        ids = set(reached)
        while conflicts := touching(ids, owner_ids):
            found |= {each.id: each for each in conflicts}
            updates = [each for each in conflicts if each.older_id in ids and _leads_on(each, reached)]
            ids = {each.newer_id for each in updates} - reached.keys()
            reached |= {hit.memory.id: hit for hit in ranking.hits_of(ids) if _may_follow(hit, allowance)}
            ids &= reached.keys()
            self._successors |= {
                each.older_id: reached[each.newer_id] for each in updates if each.newer_id in reached
            }
        self.conflicts = list(found.values())

    def newer_first(
        self, hits: Sequence[Hit], wants: Callable[[Snapshot], bool], overruled: Collection[object]
    ) -> list[Hit]:
        """Return the hits that are in use, each after its successors, which share its score."""
        placed: dict[Hit, None] = {}
        for hit in hits:
            line = [
                each for each in self._line_from(hit) if _is_in_use(each) and each.memory.id not in overruled
            ]
            for each, successor in reversed(list(zip(line, [*line[1:], None], strict=False))):
                if each == hit and successor is None:
                    placed.setdefault(hit)
                elif each == hit or wants(each.memory):
                    outdated_by = successor.memory.id if successor else None
                    placed.setdefault(
                        replace(each, score=hit.score, outdated_by=outdated_by, as_update=each != hit)
                    )
        return list(placed)

    def _line_from(self, hit: Hit) -> list[Hit]:
        line = [hit]
        while (successor := self._successors.get(line[-1].memory.id)) and successor not in line:
            line.append(successor)
        return line


def _leads_on(conflict: Conflict, reached: dict[UUID, Hit]) -> bool:
    return not _is_in_use(reached[conflict.older_id]) or (conflict.outdates and not conflict.resolution)


def _may_follow(hit: Hit, allowance: Allowance) -> bool:
    return allowance.concerns(hit.memory) and allowance.objection_to(hit.memory) in {
        None,
        Omission.SUPERSEDED,
    }


def _is_in_use(hit: Hit) -> bool:
    return hit.memory.status == Status.ACTIVE
