from typing import Any
from uuid import UUID

from django import forms
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.response import Response

from governance.models import Subject
from governance.people import subjects
from governance.permissions import Permission
from memories.access import counts
from memsteward.api.core.base import ApiView
from memsteward.api.core.endpoint import Call, endpoint
from memsteward.api.people.linking import AliasSerializer

_NEEDS = [Permission.SUBJECTS_LIST]


class TallySerializer(serializers.Serializer[counts.Tally]):
    active = serializers.IntegerField()
    paused = serializers.IntegerField()
    waiting = serializers.IntegerField()
    last_change = serializers.DateTimeField(allow_null=True)


class SubjectSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField(help_text="Ours, as in audit events")
    subject = serializers.CharField(source="external_id", help_text="Yours")
    aliases = AliasSerializer(many=True)
    created_at = serializers.DateTimeField()
    memories = serializers.SerializerMethodField()

    @extend_schema_field(TallySerializer)
    def get_memories(self, subject: Subject) -> Any:
        return TallySerializer(self.context["tallies"][subject.id]).data


def _present(rows: list[Subject]) -> Any:
    return SubjectSerializer(
        rows, many=True, context={"tallies": counts.tallies([row.id for row in rows])}
    ).data


class Subjects(ApiView):
    @endpoint(
        "List people",
        needs=_NEEDS,
        query={"subject": forms.CharField(required=False)},
        lists=SubjectSerializer,
    )
    def get(self, call: Call) -> Response:
        """Counts and states, and no private text."""
        return call.query.page(subjects.with_aliases(self.actor, call.query.get("subject")), _present)


class OneSubject(ApiView):
    @endpoint("Read a person’s counts", needs=_NEEDS, replies={200: SubjectSerializer})
    def get(self, call: Call, id: UUID) -> Response:
        return Response(_present([subjects.access_subject(self.actor, id)])[0])
