"""How the review queue draws what is not a memory."""

from collections.abc import Sequence
from uuid import UUID

from governance.actors import StaffActor
from governance.models import Review
from memsteward.console.core.review_cards import Card, Headline
from memsteward.console.state import approvals

KINDS = {kind.name: kind for kind in [approvals.ACTIONS]}


def headlines(actor: StaffActor, reviews: Sequence[Review]) -> dict[UUID, Headline]:
    return {key: each for kind in KINDS.values() for key, each in kind.headlines(actor, reviews).items()}


def cards(actor: StaffActor, reviews: Sequence[Review]) -> dict[UUID, Card]:
    return {card.review.id: card for kind in KINDS.values() for card in kind.cards(actor, reviews)}
