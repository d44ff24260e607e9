"""An agent's action, as the review queue shows it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.utils.html import format_html
from django.utils.translation import gettext as _
from django_stubs_ext import StrOrPromise

from audit.vocabulary import ActorType
from governance import reviews
from governance.actors import StaffActor
from governance.models import Review
from governance.vocabulary import Scope
from memories import screening
from memsteward.console.core.names import Names
from workflows.models.runs import Approval
from workflows.state.runs import approvals, deciding


@dataclass(frozen=True, repr=False)
class Request:
    approval: Approval
    agent: str
    person: str
    team: str
    own: bool
    actor: str | None
    resource: str | None
    arguments: dict[str, Any] | None
    note: str | None

    @property
    def pairs(self) -> list[tuple[str, Any]]:
        # In a template, an argument named "items" would take the place of the method, and hide the others.
        return list((self.arguments or {}).items())

    @property
    def is_suspect(self) -> bool:
        """Return whether it holds words that are aimed at a model, as an injected request may."""
        findings = screening.screen_data([self.resource, self.arguments, self.note])
        return any(
            each.family is screening.Family.INSTRUCTION and each.type == "override" for each in findings
        )


@dataclass(frozen=True)
class Headline:
    """A row of the queue."""

    text: str
    badge: StrOrPromise
    is_decidable: bool


@dataclass(frozen=True)
class Card:
    review: Review
    is_decidable: bool
    item: Request | None


def headlines(actor: StaffActor, rows: Sequence[Review]) -> dict[UUID, Headline]:
    """Return a row for each action among the reviews. Rows hold no content, so paging records no look."""
    asked, names = deciding.behind(rows), Names(actor)
    return {review_id: _headline(approval, names) for review_id, approval in asked.items()}


def _headline(approval: Approval, names: Names) -> Headline:
    person, is_pending = approval.run.subject, approval.status == Approval.Status.PENDING
    text = format_html(
        _("{agent} asks to call {tool} for {person}") if person else _("{agent} asks to call {tool}"),
        agent=names.author(ActorType.AGENT, approval.run.agent_id),
        tool=format_html("<code>{}</code>", approval.tool),
        person=format_html("<bdi>{}</bdi>", person.external_id if person else ""),
    )
    return Headline(text, _("Action") if is_pending else approval.status.label, is_pending)


def cards(actor: StaffActor, rows: Sequence[Review]) -> list[Card]:
    asked = deciding.behind(rows)
    names = Names(actor, [each.subject_id for each in asked.values()])
    made = []
    for review in (row for row in rows if row.kind == approvals.KIND):
        item = _request(actor, review, asked[review.id], names) if review.id in asked else None
        is_pending = item is not None and item.approval.status == Approval.Status.PENDING
        made.append(Card(review, is_pending and not reviews.is_own(actor, review), item))
    return made


def _request(actor: StaffActor, review: Review, approval: Approval, names: Names) -> Request:
    mask = deciding.mask_for(actor, approval)
    return Request(
        approval=approval,
        agent=names.agent(approval.run.agent_id),
        person=names.person(approval.subject_id) if approval.subject_id else "",
        team=names.team(review.owner_id) if review.owner.scope == Scope.TEAM else "",
        own=reviews.is_own(actor, review),
        actor=mask(approval.run.actor),
        resource=mask(approval.resource),
        arguments=mask(approval.arguments),
        note=mask(approval.note),
    )
