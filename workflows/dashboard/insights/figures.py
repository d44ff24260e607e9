"""The figures, and the part of the tenant's work that they are asked about."""

from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from typing import Any, Self
from uuid import UUID

from django.db.models import Q
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django_stubs_ext import StrOrPromise

from governance.actors import Actor
from governance.errors import Invalid
from governance.models import Agent, TeamMember
from governance.models.base import found
from governance.people.teams import named_team
from governance.permissions import Permission
from governance.policy.purposes import all_purposes
from memories.models import Trace
from workflows.dashboard.insights import counting, sources
from workflows.dashboard.insights.sources import EMPTY, MEMORIES, SOURCES, STALE, Refused, Rows, Took
from workflows.models.census import Tally

DEFAULT_DAYS = 30
_LEADS_TO = {
    "recalls": ("trace", "resource_id"),
    "refusals": ("event", "event_id"),
    "mended": ("event", "event_id"),
    "answers": ("trace", "id"),
    "feedback": ("memory", "memory_id"),
    "reviews": ("review", "id"),
    MEMORIES: ("memory", "memory_id"),
}


@dataclass(frozen=True)
class Selection:
    since: date
    until: date  # the last day that counts
    agent_id: UUID | None = None
    purpose: str = ""
    team_id: UUID | None = None

    @classmethod
    def of(
        cls,
        *,
        days: int | None = None,
        since: date | None = None,
        until: date | None = None,
        agent: str | None = None,
        purpose: str | None = None,
        team: str | None = None,
    ) -> Self:
        earliest = counting.today() - timedelta(days=counting.KEPT_DAYS)
        for name, day in {"since": since, "until": until}.items():
            if day and day < earliest:
                raise Invalid(name, _("Insights go back %d days.") % counting.KEPT_DAYS)
        until = min(until or counting.today(), counting.today())
        since = since or max(until - timedelta(days=(days or DEFAULT_DAYS) - 1), earliest)
        if since > until:
            raise Invalid("since", _("The period cannot start after its end, or after today."))
        agent_id = Agent.objects.filter(slug=agent).values_list("id", flat=True).first() if agent else None
        if agent and not agent_id:
            raise Invalid("agent", _("No agent has that short name."), code="unknown_agent")
        if purpose and purpose not in all_purposes():
            raise Invalid(
                "purpose", _("Choose among: %s.") % ", ".join(all_purposes()), code="unknown_purpose"
            )
        return cls(since, until, agent_id, purpose or "", named_team(team).id if team else None)

    @property
    def days(self) -> list[date]:
        return [self.since + timedelta(days=each) for each in range((self.until - self.since).days + 1)]

    def has(self, tally: Tally) -> bool:
        return (
            self.agent_id in {None, tally.agent_id}
            and self.purpose in {"", tally.purpose}
            and self.team_id in {None, *tally.team_ids}
        )


@dataclass(frozen=True)
class Item:
    """A line of the list behind a figure."""

    type: str
    id: UUID | None
    at: datetime | None
    agent_id: UUID | None
    purpose: str | None
    subject_id: UUID | None
    detail: str


@dataclass(frozen=True)
class Figure:
    label: StrOrPromise
    source: str
    detail: str | None = None
    used: bool | None = None  # of memories: since the period began, or never

    def counts(self, tally: Tally, selection: Selection) -> bool:
        was_used = tally.day is not None and tally.day >= selection.since
        use_fits = self.used is None or (was_used if self.used else tally.day is None)
        return tally.source == self.source and self.detail in {None, tally.detail} and use_fits

    def rows(self, selection: Selection) -> Rows:
        rows = SOURCES[self.source]()
        if self.source != MEMORIES:
            rows = counting.within(rows, selection.since, selection.until)
        elif self.used is not None:
            since = counting.start_of(selection.since)
            rows = sources.used(rows, since) if self.used else sources.never_used(rows)
        if self.detail:
            rows = sources.with_detail(rows, self.detail)
        wanted = {"by_agent": selection.agent_id, "for_purpose": selection.purpose}
        rows = rows.filter(**{name: value for name, value in wanted.items() if value})
        if selection.team_id:
            members = TeamMember.objects.filter(team_id=selection.team_id).values("subject_id")
            rows = rows.filter(Q(shared_with=selection.team_id) | Q(shared_with=None, person__in=members))
        return rows

    @property
    def order(self) -> str:
        return "-created_at" if self.source == MEMORIES else "-at"

    def item(self, row: Any) -> Item:
        kind, column = _LEADS_TO[self.source]
        item = Item(kind, getattr(row, column), row.at, row.by_agent, row.for_purpose, row.person, row.detail)
        # Such a refusal says something about the person, so its row does not lead to the event.
        return replace(item, id=None) if row.detail == Refused.SENSITIVE else item


FIGURES = {
    "recalls": Figure(gettext_lazy("Recalls"), "recalls"),
    "empty_recalls": Figure(gettext_lazy("Recalls that came back empty"), "recalls", EMPTY),
    "memories": Figure(gettext_lazy("Memories in use"), MEMORIES),
    "used": Figure(gettext_lazy("Used in the period or since"), MEMORIES, used=True),
    "never_used": Figure(gettext_lazy("Never used"), MEMORIES, used=False),
    "stale": Figure(gettext_lazy("Stale"), MEMORIES, STALE),
    "corrected": Figure(gettext_lazy("Corrected"), "mended", "corrected"),
    "forgotten": Figure(gettext_lazy("Forgotten"), "mended", "forgotten"),
    "undone": Figure(gettext_lazy("Updates undone"), "mended", "undone"),
    "helpful_answers": Figure(gettext_lazy("Answers rated helpful"), "answers", Trace.Rating.HELPFUL),
    "unhelpful_answers": Figure(gettext_lazy("Answers rated unhelpful"), "answers", Trace.Rating.UNHELPFUL),
    "helpful_memories": Figure(gettext_lazy("Memories rated helpful"), "feedback", Trace.Rating.HELPFUL),
    "unhelpful_memories": Figure(
        gettext_lazy("Memories rated unhelpful"), "feedback", Trace.Rating.UNHELPFUL
    ),
    "refusals": Figure(gettext_lazy("Refused writes"), "refusals"),
    **{f"refused_{each}": Figure(each.label, "refusals", each) for each in Refused},
    "reviews": Figure(gettext_lazy("Reviews decided"), "reviews"),
    **{f"reviewed_{each}": Figure(each.label, "reviews", each) for each in Took},
}


def access_figure(actor: Actor, name: str) -> Figure:
    actor.require(Permission.AUDIT_READ)
    return found(FIGURES.get(name))
