"""The demo's cast, and shorthand for what they do."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any
from uuid import UUID

from governance import reviews
from governance.actors import AgentActor, PersonActor, StaffActor
from governance.auth import portal_links
from governance.auth.authentication import actor_for_key, memberships_of, staff_actor
from governance.models import Review, User
from governance.models.base import found
from governance.vocabulary import Scope, Source
from memories.admission.drafts import Address, Draft
from memories.content import Content
from memories.models import Trace
from memories.recall.answers import report_answer
from memories.recall.recalling import recall
from memories.recall.selection import Question
from memories.writing import writes
from memsteward.demo import company

# Each value that a story yields makes it wait until that many days before today.
Story = Iterator[int]


class Stage:
    def __init__(self, keys: dict[str, str]) -> None:
        self._keys = keys

    def agent(self, slug: str) -> AgentActor:
        actor = actor_for_key(self._keys[slug])
        assert isinstance(actor, AgentActor)
        return actor

    def staff(self, email: str) -> StaffActor:
        memberships = memberships_of(User.objects.get(email=email).id)
        return staff_actor(memberships[0], memberships)

    def visit(self, person: str) -> PersonActor:
        link = found(
            portal_links.find_link(
                portal_links.create_portal_link(self.agent(company.HELPDESK), person).token
            )
        )
        portal_links.redeem(link)
        return portal_links.person_actor(link)

    def tell(self, agent: str, person: str, text: str, *, to: str = Scope.USER, **fields: Any) -> UUID | None:
        """Write a memory. `to` is a scope, or a team's slug."""
        address = (
            Address(subject=person, scope=Scope(to))
            if to in Scope.values
            else Address(subject=person, scope=Scope.TEAM, team=to)
        )
        address = replace(address, purpose=fields.pop("purpose", None))
        draft = Draft(Content(text), Source.USER_STATEMENT).changed(**fields)
        return writes.remember(self.agent(agent), address, draft).memory_id

    def ask(self, agent: str, person: str, query: str, rating: str | None = None) -> UUID:
        """An answer for which nothing was recalled is never rated helpful."""
        given = recall(self.agent(agent), Question(subject=person, query=query, limit=3)).explanation
        if rating:
            report_answer(
                self.agent(agent),
                given.trace.id,
                None,
                None,
                rating if given.results else Trace.Rating.UNHELPFUL,
            )
        return given.trace.id

    def decide(self, email: str, memory_id: UUID | None, *, reject_because: str = "") -> None:
        review = Review.objects.get(target_id=found(memory_id), status=Review.Status.OPEN)
        decide = reviews.reject_review if reject_because else reviews.approve_review
        decide(self.staff(email), review.id, review.digest, reject_because)
