"""What came of an errand, in words that a receipt can carry. None of them claims more than was seen."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Self

from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from workflows.models.connections import Errand
from workflows.models.stores import Limit

Result = Errand.Result

_SENTENCES: dict[str, StrOrPromise] = {
    Result.PENDING: _("It has not answered yet."),
    Result.FOR_STAFF: _("Staff have yet to see to it."),
    Result.UNREACHABLE: _("It could not be done yet, and is being tried again."),
    Result.REMAINING: _("Deletion was asked for, but items are still listed. It is being tried again."),
    Result.UNVERIFIED: _("Our search of it has not been shown to work, so staff have to look into it."),
    Result.UNDECIDED: _("Staff have yet to decide whether the request covers some items there."),
    Result.LEFT: _("It holds nothing that this request covers."),
    Result.HELD: _("Nothing there is deleted while a hold applies."),
    Result.ERASED: _("Items found and deleted: %(found)d. A second look found none of them."),
    Result.UNLISTED: _(
        "Items found and deleted: %(found)d. It no longer lists them, but may keep a history of its own, "
        "which we cannot reach."
    ),
    Result.COPIED: _("Items found and copied: %(found)d."),
    Result.NOTHING: _("It held nothing under this id."),
    Result.BY_HAND: _("Staff confirmed that they saw to it by hand. We have not checked this."),
    Result.DROPPED: _("It was no longer needed."),
}


@dataclass(frozen=True)
class Outcome:
    connection: str
    kind: str
    result: str
    found: int | None
    settled_at: datetime | None
    ids_asked: int = 1
    newer: int = 0
    left_by_staff: int = 0
    limits: Sequence[str] = ()

    @classmethod
    def of(cls, errand: Errand) -> Self:
        left = errand.doubtful if errand.decision == Errand.Decision.LEAVE else 0
        return cls(
            errand.name,
            errand.kind,
            errand.result,
            errand.found,
            errand.settled_at,
            errand.ids_asked,
            errand.newer,
            left,
            errand.limits,
        )

    @property
    def settled(self) -> bool:
        return self.settled_at is not None

    @property
    def sentence(self) -> str:
        return " ".join(str(each) for each in self._sentences())

    def _sentences(self) -> Iterator[StrOrPromise]:
        if self.result == Result.NOTHING and self.kind == Errand.MISFILED:
            yield _("None was there when we last looked.")
        elif self.result == Result.NOTHING and self.ids_asked > 1:
            yield _("It held nothing under any of the %d ids that we asked for.") % self.ids_asked
        elif self.result == Result.UNLISTED and not self.found:
            yield _(
                "It listed nothing for the person, but may keep a history of its own, which we cannot reach."
            )
        else:
            yield _SENTENCES[self.result] % {"found": self.found or 0}
        if self.newer and self.settled:
            yield _("Items dated after the erasure began, which stay: %d.") % self.newer
        if self.left_by_staff:
            yield (
                _("Items that staff found to be newer or someone else’s, and left: %d.") % self.left_by_staff
            )
        yield from (Limit(each).label for each in self.limits)

    def as_json(self) -> dict[str, Any]:
        return {
            "connection": self.connection,
            "kind": self.kind,
            "result": str(self.result),
            "found": self.found,
            "newer": self.newer,
            "left_by_staff": self.left_by_staff,
            "settled": self.settled,
            "settled_at": self.settled_at and self.settled_at.isoformat(timespec="seconds"),
            "sentence": self.sentence,
        }
