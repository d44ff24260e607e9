"""The filters that the Workflows pages and their API routes share."""

import django_filters as filters
from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from memsteward.web.filters import MomentFilter
from workflows.models.runs import Run
from workflows.state.runs import attention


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
