"""The filters that a page and its API route share."""

from datetime import date, datetime, time, timedelta
from typing import Any
from uuid import UUID

import django_filters as filters
from django import forms
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from audit.models import Event
from audit.vocabulary import Action, ActorType, Decision
from governance.errors import Invalid
from governance.grants import granting, trail
from governance.models import Hold, Job, Review
from governance.models.grants import AccessGrant, AccessPurpose
from governance.people.teams import all_teams
from governance.vocabulary import Scope
from memories.access import loaders
from memories.access.conflicts import FAINT, undecided
from memories.models import Conflict, Memory, Trace
from memories.vocabulary import Kind, Status
from workflows.dashboard.insights.counting import KEPT_DAYS
from workflows.models.privacy import PrivacyRequest, Regime
from workflows.models.runs import Run
from workflows.reviews import queue, upkeep
from workflows.state.runs import attention


class MomentField(forms.DateTimeField):
    """An RFC 3339 time, or a day in the reader's zone."""

    widget = forms.DateInput(attrs={"type": "date"})
    default_error_messages = {
        "invalid": _("Use a date, or a time such as 2027-03-05T09:00:00Z. In a URL, write + as %2B.")
    }

    def __init__(self, *, end_of_day: bool = False, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._days = timedelta(days=end_of_day)

    def to_python(self, value: Any) -> datetime | None:
        try:
            start = datetime.combine(
                date.fromisoformat(value or ""), time.min, timezone.get_current_timezone()
            )
            return start + self._days
        except (ValueError, OverflowError):
            return super().to_python(value)


class MomentFilter(filters.Filter):
    field_class = MomentField


def staff_named(actor: Any, name: str, whom: str) -> UUID | None:
    """A filter set's `request` is the actor, which is all that a page and an API call share."""
    try:
        return {"me": actor.id, "none": None}[whom] if whom in {"me", "none"} else UUID(whom)
    except ValueError:
        raise Invalid(name, str(_("Use a staff member’s id, me or none."))) from None


class EventFilter(filters.FilterSet):
    subject_id = filters.UUIDFilter(label=_("Person"), method="by_person", help_text="Our id of a person")
    agent_id = filters.UUIDFilter(label=_("Agent"), method="by_agent")
    actor_id = filters.UUIDFilter(label=_("Staff"))
    actor_type = filters.ChoiceFilter(label=_("Done by"), choices=ActorType.choices)
    action = filters.ChoiceFilter(label=_("Action"), choices=Action.choices)
    policy_decision = filters.ChoiceFilter(label=_("Decision"), choices=Decision.choices)
    since = MomentFilter("timestamp", "gte", label=_("From"))
    until = MomentFilter("timestamp", "lt", label=_("To"), end_of_day=True)
    correlation_id = filters.CharFilter(label=_("Correlation id"))
    resource_id = filters.UUIDFilter(label=_("Item"))
    memory_id = filters.UUIDFilter(
        label=_("Memory"), method="by_memory", help_text="Every event that names it, uses included"
    )

    def by_person(self, events: QuerySet[Event], name: str, subject_id: UUID) -> QuerySet[Event]:
        return events.filter(subject_id__in=trail.all_ids_of(subject_id))

    def by_agent(self, events: QuerySet[Event], name: str, agent_id: UUID) -> QuerySet[Event]:
        return events.filter(Q(actor_id=agent_id) | Q(resource_id=agent_id))

    def by_memory(self, events: QuerySet[Event], name: str, memory_id: UUID) -> QuerySet[Event]:
        # The period is repeated on `at`, where it bounds the scan of the memory's index.
        period = {
            "at__gte": self.form.cleaned_data.get("since"),
            "at__lt": self.form.cleaned_data.get("until"),
        }
        return trail.naming(events, memory_id).filter(**{name: at for name, at in period.items() if at})


class TraceFilter(filters.FilterSet):
    agent_id = filters.UUIDFilter(label=_("Agent"))
    subject_id = filters.UUIDFilter(method="by_person", help_text="Our id of a person")
    rating = filters.ChoiceFilter(label=_("Rated"), choices=Trace.Rating.choices, method="by_rating")
    since = MomentFilter("created_at", "gte", label=_("From"))
    until = MomentFilter("created_at", "lt", label=_("To"), end_of_day=True)
    correlation_id = filters.CharFilter(label=_("Correlation id"))

    def by_rating(self, traces: QuerySet[Trace], name: str, rating: str) -> QuerySet[Trace]:
        return traces.filter(rated_at__isnull=False, rating=rating)

    def by_person(self, traces: QuerySet[Trace], name: str, subject_id: UUID) -> QuerySet[Trace]:
        return traces.filter(subject_id__in=trail.all_ids_of(subject_id))


class ConflictFilter(filters.FilterSet):
    status = filters.ChoiceFilter(
        label=_("Status"),
        choices=[("open", _("Open")), ("resolved", _("Decided"))],
        empty_label=None,
        method="by_status",
        help_text="By default, open",
    )
    kind = filters.ChoiceFilter(
        label=_("Kind"), choices=Conflict.Kind.choices, help_text="By default, all but update"
    )

    def filter_queryset(self, queryset: QuerySet[Conflict]) -> QuerySet[Conflict]:
        conflicts: QuerySet[Conflict] = super().filter_queryset(queryset)
        if not self.form.cleaned_data.get("kind"):
            conflicts = conflicts.exclude(FAINT)
        return conflicts if self.form.cleaned_data.get("status") else self.by_status(conflicts, "", "open")

    def by_status(self, conflicts: QuerySet[Conflict], name: str, status: str) -> QuerySet[Conflict]:
        return conflicts.filter(undecided()) if status == "open" else conflicts.exclude(resolution="")


class JobFilter(filters.FilterSet):
    status = filters.ChoiceFilter(label=_("Status"), choices=Job.Status.choices)


class ReviewFilter(filters.FilterSet):
    status = filters.ChoiceFilter(
        label=_("Status"), choices=Review.Status.choices, empty_label=None, help_text="By default, open"
    )
    kind = filters.ChoiceFilter(
        label=_("Kind"), choices=[("memory", _("Memories")), ("action", _("Actions"))]
    )
    scope = filters.ChoiceFilter("owner__scope", label=_("Scope"), choices=Scope.choices[1:])
    team = filters.CharFilter(label=_("Team"), method="by_team")
    agent = filters.CharFilter(label=_("Agent"), method="by_agent")

    flag = filters.ChoiceFilter(
        label=_("Flagged for"),
        method="by_flag",
        choices=[
            ("none", _("Nothing")),
            ("instruction", _("An instruction")),
            ("untrusted_source", _("An untrusted source")),
            ("personal", _("Personal data")),
        ],
    )

    assignee = filters.CharFilter(
        label=_("Assigned to"), method="by_assignee", help_text="A staff member’s id, me or none"
    )
    age = filters.ChoiceFilter(label=_("Escalated"), method="by_age", choices=Review.Escalation.choices)
    group = filters.UUIDFilter("group_id", label=_("Group"))

    def by_assignee(self, reviews: QuerySet[Review], name: str, whom: str) -> QuerySet[Review]:
        return queue.assigned_to(reviews, staff_named(self.request, name, whom))

    def by_age(self, reviews: QuerySet[Review], name: str, escalation: str) -> QuerySet[Review]:
        return (queue.overdue if escalation == Review.Escalation.OVERDUE else queue.without_reviewer)(reviews)

    def by_flag(self, reviews: QuerySet[Review], name: str, flag: str) -> QuerySet[Review]:
        return queue.flagged_for(reviews, flag)

    def filter_queryset(self, queryset: QuerySet[Review]) -> QuerySet[Review]:
        reviews: QuerySet[Review] = super().filter_queryset(queryset)
        return reviews if self.form.cleaned_data.get("status") else reviews.filter(status=Review.Status.OPEN)

    def by_team(self, reviews: QuerySet[Review], name: str, slug: str) -> QuerySet[Review]:
        return reviews.filter(owner_id__in=all_teams().filter(slug=slug).values("id"))

    def by_agent(self, reviews: QuerySet[Review], name: str, slug: str) -> QuerySet[Review]:
        return queue.from_agent(reviews, slug)


class MemoryFilter(filters.FilterSet):
    status = filters.ChoiceFilter(
        label=_("Status"),
        choices=sorted(Status.choices),
        method="by_status",
        empty_label=None,
        help_text="By default, active",
    )
    team = filters.CharFilter(label=_("Team"), method="by_team")
    kind = filters.ChoiceFilter("head__kind", label=_("Kind"), choices=Kind.choices)
    purpose = filters.CharFilter(label=_("Purpose"))
    since = MomentFilter("created_at", "gte", label=_("From"), help_text="Created at or after")
    until = MomentFilter("created_at", "lt", label=_("To"), end_of_day=True, help_text="Created before")

    def filter_queryset(self, queryset: QuerySet[Memory]) -> QuerySet[Memory]:
        memories: QuerySet[Memory] = super().filter_queryset(queryset)
        return (
            memories if self.form.cleaned_data.get("status") else self.by_status(memories, "", Status.ACTIVE)
        )

    def by_status(self, memories: QuerySet[Memory], name: str, status: str) -> QuerySet[Memory]:
        return loaders.with_status(memories, status)

    def by_team(self, memories: QuerySet[Memory], name: str, slug: str) -> QuerySet[Memory]:
        return memories.filter(owner_id__in=all_teams().filter(slug=slug).values("id"))


class UpkeepFilter(filters.FilterSet):
    team = filters.CharFilter(label=_("Team"), method="by_team")
    steward = filters.CharFilter(
        label=_("Steward"), method="by_steward", help_text="A staff member’s id, or me"
    )
    memory = filters.UUIDFilter("id", label=_("Memory"))

    def by_team(self, memories: QuerySet[Memory], name: str, slug: str) -> QuerySet[Memory]:
        return memories.filter(owner_id__in=all_teams().filter(slug=slug).values("id"))

    def by_steward(self, memories: QuerySet[Memory], name: str, whom: str) -> QuerySet[Memory]:
        return upkeep.answered_for_by(memories, staff_named(self.request, name, whom))


class SelectionForm(forms.Form):
    """What the insights are asked about."""

    days = forms.IntegerField(
        label=_("Period"),
        required=False,
        min_value=1,
        max_value=KEPT_DAYS,
        help_text="Up to `until`; by default, 30",
    )
    since = forms.DateField(label=_("From"), required=False, widget=MomentField.widget)
    until = forms.DateField(
        label=_("To"), required=False, widget=MomentField.widget, help_text="By default, today"
    )
    agent = forms.CharField(label=_("Agent"), required=False)
    purpose = forms.CharField(label=_("Purpose"), required=False)
    team = forms.CharField(label=_("Team"), required=False, help_text="Its shared memories, and its members")


class GrantFilter(filters.FilterSet):
    state = filters.ChoiceFilter(
        label=_("State"),
        choices=[("live", _("In force")), ("waiting", _("Waiting for a second approver"))],
        method="in_state",
    )
    purpose = filters.ChoiceFilter(label=_("Purpose"), choices=AccessPurpose.choices)
    staff_id = filters.UUIDFilter(label=_("Staff"))
    subject_id = filters.UUIDFilter(label=_("Person"))

    def in_state(self, rows: QuerySet[AccessGrant], name: str, state: str) -> QuerySet[AccessGrant]:
        return granting.live(rows) if state == "live" else granting.waiting(rows)


class HoldFilter(filters.FilterSet):
    status = filters.ChoiceFilter(
        choices=[("in_force", _("In force")), ("due", _("Due for review")), ("released", _("Released"))],
        method="by_status",
        label=_("Status"),
        empty_label=_("Any"),
    )
    ground = filters.ChoiceFilter(choices=Hold.Ground.choices, label=_("Ground"), empty_label=_("Any"))
    owner_id = filters.UUIDFilter(label=_("Owner"))
    subject_id = filters.UUIDFilter(method="by_person", label=_("Person"))

    def by_status(self, holds: QuerySet[Hold], name: str, status: str) -> QuerySet[Hold]:
        chosen = holds.filter(released_at__isnull=status != "released")
        return chosen.filter(review_on__lte=timezone.localdate()) if status == "due" else chosen

    def by_person(self, holds: QuerySet[Hold], name: str, subject_id: Any) -> QuerySet[Hold]:
        return holds.filter(Q(subject_id=subject_id) | Q(subject_ids__contains=[subject_id]))


class RunFilter(filters.FilterSet):
    status = filters.ChoiceFilter(
        label=_("Status"),
        choices=[("stuck", _("Stuck")), *Run.Status.choices],
        method="by_status",
        help_text="stuck: it should have moved in the last hour, and has not",
    )
    agent_id = filters.UUIDFilter(label=_("Agent"))
    workflow = filters.CharFilter(label=_("Workflow"))
    subject_id = filters.UUIDFilter(help_text="Our id of a person")
    correlation_id = filters.CharFilter(label=_("Correlation id"))
    since = MomentFilter("created_at", "gte", label=_("From"))
    until = MomentFilter("created_at", "lt", label=_("To"), end_of_day=True)

    def by_status(self, runs: QuerySet[Run], name: str, status: str) -> QuerySet[Run]:
        return runs.filter(attention.stuck()) if status == "stuck" else attention.with_status(runs, status)


class SessionFilter(filters.FilterSet):
    agent_id = filters.UUIDFilter(label=_("Agent"))
    subject_id = filters.UUIDFilter(help_text="Our id of a person")


class RequestFilter(filters.FilterSet):
    status = filters.ChoiceFilter(
        label=_("Status"),
        method="by_status",
        choices=[("open", _("Open")), ("unmatched", _("Who is meant?")), *PrivacyRequest.Status.choices],
    )
    type = filters.ChoiceFilter(label=_("Type"), choices=PrivacyRequest.Type.choices)
    regime = filters.ChoiceFilter(label=_("Law"), choices=Regime.choices)
    subject_id = filters.UUIDFilter(label=_("Person"))
    received_from = filters.DateFilter("received_on", "gte", label=_("Received from"))
    received_until = filters.DateFilter("received_on", "lte", label=_("Received until"))

    def by_status(
        self, requests: QuerySet[PrivacyRequest], name: str, status: str
    ) -> QuerySet[PrivacyRequest]:
        groups = {"open": PrivacyRequest.OPEN, "unmatched": PrivacyRequest.OPEN & Q(awaits_match=True)}
        return requests.filter(groups.get(status, Q(status=status)))
