"""Memories on the wire."""

from collections.abc import Sequence
from typing import Any

from rest_framework import serializers

from governance.models import Subject
from governance.vocabulary import CLAIMABLE_SOURCES, Category, Scope, Sensitivity, Source
from memories import content
from memories.access.reading import OwnerNames
from memories.admission.drafts import MAX_PARENTS
from memories.versions.snapshots import Snapshot
from memories.vocabulary import Kind, Outcome, Restriction, State, Status
from memsteward.api.core.endpoint import Problem
from memsteward.api.core.replies import fast_serializer
from memsteward.web.strict import Boolean, Choice, Id, List, Number, Object, String, Time


def optional(**more: Any) -> dict[str, Any]:
    return {"required": False, "allow_null": True, **more}


class Metadata(serializers.DictField):
    def run_child_validation(self, data: Any) -> Any:
        return data


class SourceClaim(Object):
    type = Choice(
        [source.value for source in CLAIMABLE_SOURCES], **optional(help_text="By default, model_inference")
    )
    ref = String(**optional(max_length=content.MAX_SOURCE_REF, allow_blank=True))


class MemoryChange(Object):
    subject = String(**optional(help_text="For a shared memory: whom the agent works for"))
    text = String(required=False, max_length=content.MAX_TEXT)
    kind = Choice(Kind.values, **optional())
    key = String(
        **optional(max_length=content.MAX_KEY, help_text="A later write to this key replaces the value")
    )
    value = serializers.JSONField(**optional())
    source = SourceClaim(**optional())  # type: ignore[assignment]
    confidence = Number(**optional(min_value=0, max_value=1))
    standing = Boolean(**optional(help_text="Supply it whatever the query"))
    tags = List(String(max_length=content.MAX_TAG), **optional(max_length=content.MAX_TAGS))
    metadata = Metadata(**optional())
    observed_at = Time(**optional(help_text="When it was true; by default, now"))
    expires_at = Time(**optional(help_text="The purpose’s retention is both the default and the limit"))
    derived_from = List(Id(), **optional(max_length=MAX_PARENTS))


class NewMemory(MemoryChange):
    subject = String(**optional(help_text="Your id of the person. Needed unless the key is bound to one"))
    text = String(max_length=content.MAX_TEXT)
    scope = Choice(Scope.values, **optional(help_text="By default, user"))
    team = String(**optional())
    application = String(**optional(help_text="For staff; an agent writes for its own"))
    purpose = String(**optional())


def changes_in(body: dict[str, Any]) -> dict[str, Any]:
    """Turn the fields that were sent into those of a `Draft`."""
    changes = dict(body)
    if source := changes.pop("source", None):
        changes["source_ref"] = source.get("ref") or None
        if source.get("type"):
            changes["source"] = Source(source["type"])
    for name, container in (("tags", tuple), ("derived_from", tuple), ("metadata", dict)):
        if name in changes:
            changes[name] = container(changes[name] or ())
    return changes


class SourceSerializer(serializers.Serializer[Any]):
    type = serializers.ChoiceField(Source.values, source="source")
    ref = serializers.CharField(source="content.source_ref", allow_null=True)


class WordingSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField(help_text="Of the memory")
    version = serializers.IntegerField()
    text = serializers.CharField(
        source="content.text",
        allow_null=True,
        help_text="Null, like all content, where the caller may not have it: paused, expired or unapproved",
    )
    kind = serializers.ChoiceField(Kind.values)
    key = serializers.CharField(source="content.key", allow_null=True)
    value = serializers.JSONField(source="content.value", allow_null=True)
    source = SourceSerializer(source="*")  # type: ignore[assignment]
    confidence = serializers.FloatField(
        source="present_confidence", help_text="Falls while a guess is unconfirmed"
    )
    verified = serializers.BooleanField(help_text="False for a model’s inference, until someone confirms it")
    sensitivity = serializers.ChoiceField(Sensitivity.values)
    labels = serializers.ListField(
        child=serializers.CharField(), help_text="The policy’s rules that concern it"
    )
    categories = serializers.ListField(child=serializers.ChoiceField(Category.values))
    policy_version = serializers.IntegerField(help_text="That admitted it")
    standing = serializers.BooleanField()
    tags = serializers.ListField(child=serializers.CharField(), source="content.tags", allow_null=True)
    metadata = serializers.DictField(source="content.metadata", allow_null=True)
    observed_at = serializers.DateTimeField()
    expires_at = serializers.DateTimeField()
    derived_from = serializers.ListField(child=serializers.UUIDField())


class VersionSerializer(WordingSerializer):
    state = serializers.ChoiceField(State.values)
    recorded_at = serializers.DateTimeField()


class UnownedMemorySerializer(WordingSerializer):
    status = serializers.ChoiceField(Status.values)
    restrictions = serializers.ListField(child=serializers.ChoiceField(Restriction.values))
    scope = serializers.ChoiceField(Scope.values)
    purpose = serializers.CharField()
    valid_until = serializers.DateTimeField(
        allow_null=True, help_text="It is kept as what was true until then"
    )
    created_at = serializers.DateTimeField()
    updated_at = serializers.DateTimeField()


class MemorySerializer(UnownedMemorySerializer):
    subject = serializers.CharField(allow_null=True, help_text="Null for a shared memory")
    team = serializers.CharField(allow_null=True)
    application = serializers.CharField(allow_null=True)


def present(memories: Sequence[Snapshot], person: Subject | None = None) -> list[dict[str, Any]]:
    names, serialize = OwnerNames.of(memories, person), fast_serializer(UnownedMemorySerializer)
    return [
        serialize(memory)
        | {
            "subject": getattr(names.subjects.get(memory.owner_id), "external_id", None),
            "team": getattr(names.teams.get(memory.owner_id), "slug", None),
            "application": getattr(names.applications.get(memory.owner_id), "slug", None),
        }
        for memory in memories
    ]


class FindingSerializer(serializers.Serializer[Any]):
    field = serializers.CharField()
    type = serializers.CharField(source="finding.type")
    rule = serializers.CharField(source="finding.rule")
    start = serializers.IntegerField(
        source="finding.start", help_text="In the text, or in the JSON value that matched"
    )
    end = serializers.IntegerField(source="finding.end")
    confidence = serializers.FloatField(
        source="finding.confidence", help_text="A classifier’s probability, or 1 for a pattern that matched"
    )


class ReasonSerializer(serializers.Serializer[Any]):
    code = serializers.CharField()
    message = serializers.CharField()
    findings = FindingSerializer(many=True, source="spots")


class AdmissionSerializer(serializers.Serializer[Any]):
    outcome = serializers.ChoiceField(Outcome.values)
    reasons = ReasonSerializer(many=True)
    memory = serializers.JSONField(
        allow_null=True, help_text="A Memory; or only its `id`, where the caller could not recall it"
    )


class RejectionSerializer(Problem, AdmissionSerializer):
    pass
