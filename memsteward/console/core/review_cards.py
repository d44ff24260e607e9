"""What a kind of review gives the queue, in order to be drawn there."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django_stubs_ext import StrOrPromise

from governance.actors import StaffActor
from governance.models import Review


@dataclass(frozen=True)
class Headline:
    """A row of the queue."""

    text: str
    badge: StrOrPromise
    is_decidable: bool


@dataclass(frozen=True)
class Card:
    kind: "ReviewKind"
    review: Review
    is_decidable: bool
    item: Any = None  # for the kind's templates


@dataclass(frozen=True)
class ReviewKind:
    """Both functions are given reviews of every kind, and answer for their own."""

    name: str
    headlines: Callable[[StaffActor, Sequence[Review]], dict[UUID, Headline]]
    cards: Callable[[StaffActor, Sequence[Review]], list[Card]]
    template: str  # beside the queue
    summary: str  # among several that are decided at once
    approved: StrOrPromise
    rejected: StrOrPromise
