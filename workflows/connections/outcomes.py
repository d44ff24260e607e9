"""What came of an errand, in words that a receipt can carry. None of them claims more than was seen."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Self

from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from workflows.models.connections import Errand

Result = Errand.Result

_SENTENCES: dict[str, StrOrPromise] = {
    Result.PENDING: _("It has not answered yet."),
    Result.FOR_STAFF: _("Staff have yet to see to it."),
    Result.UNREACHABLE: _("It could not be done yet, and is being tried again."),
    Result.REMAINING: _("Deletion was asked for, but items are still listed. It is being tried again."),
    Result.HELD: _("Nothing there is deleted while a hold applies."),
    Result.ERASED: _("Items found and deleted: %(found)d. A second look found none."),
    Result.UNLISTED: _(
        "Items found and deleted: %(found)d. It no longer lists any, but may keep a history of its own, "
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

    @classmethod
    def of(cls, errand: Errand) -> Self:
        return cls(errand.name, errand.kind, errand.result, errand.found, errand.settled_at)

    @property
    def settled(self) -> bool:
        return self.settled_at is not None

    @property
    def sentence(self) -> str:
        return str(_SENTENCES[self.result]) % {"found": self.found or 0}

    def as_json(self) -> dict[str, Any]:
        return {
            "connection": self.connection,
            "kind": self.kind,
            "result": str(self.result),
            "found": self.found,
            "settled": self.settled,
            "settled_at": self.settled_at and self.settled_at.isoformat(timespec="seconds"),
            "sentence": self.sentence,
        }
