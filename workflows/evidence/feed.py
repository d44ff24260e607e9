"""Events in the order of the tree. It grows only at its end, so a reader that follows it misses none."""

import re
from dataclasses import dataclass
from typing import NamedTuple, Self
from uuid import UUID

from django.utils.translation import gettext as _

from audit.models import Event
from audit.tree import sealed_trees
from governance.errors import Invalid

_CURSOR = re.compile(r"([0-9]{1,9})-([0-9]{1,18})")


class Cursor(NamedTuple):
    """The next entry to read. A restore starts a log with a higher number, so a cursor outlives it."""

    log: int = 0
    entry: int = 0

    @classmethod
    def parse(cls, text: str) -> Self:
        if not (match := _CURSOR.fullmatch(text)):
            raise Invalid("cursor", _("This is not a cursor that we gave out. Leave it out to start over."))
        return cls(int(match[1]), int(match[2]))

    def __str__(self) -> str:
        return f"{self.log}-{self.entry}"


@dataclass(frozen=True)
class Stretch:
    events: list[tuple[Cursor, Event]]
    cursor: Cursor
    has_more: bool


def end(tenant_id: UUID) -> Cursor:
    return max(
        (Cursor(tree.log.number, tree.seal.size) for tree in sealed_trees(tenant_id)), default=Cursor()
    )


def read(tenant_id: UUID, cursor: Cursor, limit: int) -> Stretch:
    """Read up to `limit` entries of one log. Those that retention has dropped are passed over."""
    trees = sealed_trees(tenant_id)
    for tree in trees:
        number = tree.log.number
        if cursor < Cursor(number, tree.seal.size):
            start = cursor.entry if cursor.log == number else 0
            stop = min(start + limit, tree.seal.size)
            events = [
                (Cursor(number, leaf.index), event) for leaf, event in tree.between(start, stop) if event
            ]
            return Stretch(events, Cursor(number, stop), stop < tree.seal.size or tree is not trees[-1])
    return Stretch([], cursor, False)
