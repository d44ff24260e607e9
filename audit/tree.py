"""A log's stored tree. Any proof, and any number of them, takes two queries."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import or_
from uuid import UUID

from django.db.models import Q, QuerySet

from audit import merkle
from audit.merkle import Frontier, Subtree
from audit.models import Event, Leaf, Log, Node, Seal

# Smaller subtrees are hashed from their leaves when needed, which saves seven rows in eight.
LOWEST_LEVEL = 4


class Damaged(Exception):
    """A hash that a proof needs is not stored."""


@dataclass(frozen=True)
class Tree:
    log: Log

    @property
    def leaves(self) -> QuerySet[Leaf]:
        return Leaf.objects.filter(tenant_id=self.log.tenant_id, log=self.log.number)

    @property
    def nodes(self) -> QuerySet[Node]:
        return Node.objects.filter(tenant_id=self.log.tenant_id, log=self.log.number)

    @property
    def seals(self) -> QuerySet[Seal]:
        return Seal.objects.filter(tenant_id=self.log.tenant_id, log=self.log.number).order_by("size")

    def between(self, start: int, stop: int) -> list[tuple[Leaf, Event | None]]:
        """Return the leaves in order, each with its event unless that is gone."""
        leaves = list(self.leaves.filter(index__gte=start, index__lt=stop).order_by("index"))
        events = Event.objects.in_bulk([leaf.event_id for leaf in leaves], field_name="event_id")
        return [(leaf, events.get(leaf.event_id)) for leaf in leaves]

    def frontier(self, size: int) -> Frontier:
        edge = merkle.subtrees(range(size))
        known = self._hashes(edge)
        return Frontier(size, [known[each] for each in edge])

    def audit_paths(self, indexes: Iterable[int], size: int) -> list[list[bytes]]:
        return self._paths([merkle.inclusion_spans(index, size) for index in indexes])

    def consistency_path(self, old_size: int, size: int) -> list[bytes]:
        return self._paths([merkle.consistency_spans(old_size, size)])[0]

    def rows_for(self, hashes: Mapping[Subtree, bytes]) -> list[Node]:
        return [
            Node(tenant_id=self.log.tenant_id, log=self.log.number, level=level, number=number, hash=value)
            for (level, number), value in hashes.items()
            if level >= LOWEST_LEVEL
        ]

    def stored(self, subtrees: Iterable[Subtree]) -> dict[Subtree, bytes]:
        by_level = defaultdict(list)
        for level, number in subtrees:
            by_level[level].append(number)
        if not by_level:
            return {}
        wanted = reduce(or_, (Q(level=level, number__in=numbers) for level, numbers in by_level.items()))
        rows = self.nodes.filter(wanted).values_list("level", "number", "hash")
        return {Subtree(level, number): bytes(value) for level, number, value in rows}

    def _paths(self, paths: Sequence[Sequence[range]]) -> list[list[bytes]]:
        spans = {span for path in paths for span in path}
        known = self._hashes({each for span in spans for each in merkle.subtrees(span)})
        hashes = {span: merkle.span_hash(span, known) for span in spans}
        return [[hashes[span] for span in path] for path in paths]

    def _hashes(self, subtrees: Iterable[Subtree]) -> dict[Subtree, bytes]:
        wanted = set(subtrees)
        small = {each for each in wanted if each.level < LOWEST_LEVEL}
        indexes = {index for each in small for index in each.leaves}
        leaves = dict(self.leaves.filter(_in_runs(indexes)).values_list("index", "hash"))
        known = self.stored(wanted - small)
        if indexes - leaves.keys() or len(known) < len(wanted - small):
            raise Damaged
        return known | {each: merkle.root_of(bytes(leaves[index]) for index in each.leaves) for each in small}


def _in_runs(indexes: Iterable[int]) -> Q:
    """Ask for ranges. Given a list of thousands of indexes, Postgres would rather read every leaf."""
    runs: list[list[int]] = []
    for index in sorted(indexes):
        if runs and index - runs[-1][1] <= 2**LOWEST_LEVEL:
            runs[-1][1] = index
        else:
            runs.append([index, index])
    return Q(Q(index__in=[]), *(Q(index__range=run) for run in runs), _connector=Q.OR)


@dataclass(frozen=True)
class SealedTree(Tree):
    """A tree as of one checkpoint."""

    seal: Seal


def sealed_trees(tenant_id: UUID) -> list[SealedTree]:
    """Return the tenant's logs, oldest first, each as of its latest checkpoint."""
    logs = Log.objects.filter(tenant_id=tenant_id).order_by("number")
    return [SealedTree(log, seal) for log in logs if (seal := Tree(log).seals.last())]


def sealed_leaves(trees: Iterable[SealedTree]) -> QuerySet[Leaf]:
    """A log that ended can have leaves past its last checkpoint. Their events are sealed in the next."""
    each = (Q(tenant_id=tree.log.tenant_id, log=tree.log.number, index__lt=tree.seal.size) for tree in trees)
    return Leaf.objects.filter(reduce(or_, each, Q(index__in=[])))
