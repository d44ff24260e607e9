from collections.abc import Mapping
from typing import Any

from django.urls import path
from rest_framework import serializers
from rest_framework.response import Response

from governance.agents.registry import all_agents
from governance.people.teams import all_teams
from governance.permissions import Permission
from memsteward.api.core.base import ApiView
from memsteward.api.core.endpoint import Call, endpoint
from memsteward.web.filters import SelectionForm
from workflows.dashboard.insights import summary
from workflows.dashboard.insights.figures import FIGURES, Selection, access_figure
from workflows.evidence import searches

_NAMES = [*FIGURES, "helpful", "unhelpful"]
_QUERY = SelectionForm.base_fields


class InsightsSerializer(serializers.Serializer[Any]):
    since = serializers.DateField()
    until = serializers.DateField(help_text="Included. Days are those of UTC")
    totals = serializers.DictField(child=serializers.IntegerField(), help_text=", ".join(_NAMES))
    by_day = serializers.ListField(
        child=serializers.DictField(), help_text="`day`, and the figures that are not 0"
    )
    by_agent = serializers.ListField(child=serializers.DictField())
    by_purpose = serializers.ListField(child=serializers.DictField())
    by_team = serializers.ListField(child=serializers.DictField())
    counted_at = serializers.DateTimeField(allow_null=True, help_text="Null when counted for this call")
    complete = serializers.BooleanField(help_text="False until a large organisation’s past has been counted")


class InsightItemSerializer(serializers.Serializer[Any]):
    type = serializers.ChoiceField(["trace", "memory", "review", "event"])
    id = serializers.UUIDField(allow_null=True, help_text="Null where it would point at something sensitive")
    at = serializers.DateTimeField(allow_null=True, help_text="For a memory in use: its last use")
    agent_id = serializers.UUIDField(allow_null=True)
    purpose = serializers.CharField(allow_null=True)
    subject_id = serializers.UUIDField(allow_null=True)
    detail = serializers.CharField(allow_blank=True)


def _selection(call: Call) -> Selection:
    return Selection.of(**{name: call.query.get(name) for name in _QUERY})


def _rows(key: str, parts: Mapping[Any, summary.Figures], names: Mapping[Any, str]) -> list[dict[str, Any]]:
    return [{key: names.get(each, str(each)), **figures} for each, figures in parts.items()]


class Insights(ApiView):
    @endpoint(
        "Read the insights", needs=[Permission.AUDIT_READ], query=_QUERY, replies={200: InsightsSerializer}
    )
    def get(self, call: Call) -> Response:
        """By default, of the last 30 days. `unhelpful` adds up ratings of answers and of memories."""
        found = summary.measure(self.actor, _selection(call))
        reply = {
            "since": found.selection.since,
            "until": found.selection.until,
            "totals": {name: found.totals[name] for name in _NAMES},
            "by_day": _rows("day", found.by_day, {}),
            "by_agent": _rows("agent", found.by_agent, {each.id: each.slug for each in all_agents()}),
            "by_purpose": _rows("purpose", found.by_purpose, {}),
            "by_team": _rows("team", found.by_team, {each.id: each.slug for each in all_teams()}),
            "counted_at": found.counted_at,
            "complete": found.is_complete,
        }
        return Response(InsightsSerializer(reply).data)


class Behind(ApiView):
    @endpoint(
        "List what is behind a figure",
        needs=[Permission.AUDIT_READ],
        query=_QUERY,
        lists=InsightItemSerializer,
    )
    def get(self, call: Call, name: str) -> Response:
        figure = access_figure(self.actor, name)
        searches.note_search(self.actor, {"figure": name})  # the list names people
        return call.query.page(
            figure.rows(_selection(call)),
            lambda rows: InsightItemSerializer(list(map(figure.item, rows)), many=True).data,
            figure.order,
        )


urlpatterns = [
    path("insights", Insights.as_view(), name="insights"),
    path("insights/<slug:name>", Behind.as_view(), name="insight"),
]
