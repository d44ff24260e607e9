"""A host passing on a person's choices. Each route does what the portal does."""

from typing import Any
from uuid import UUID

from django import forms
from rest_framework import serializers
from rest_framework.response import Response

from governance import languages
from governance.models import ConsentRecord
from governance.people import consents
from governance.people.choices import Choices, choices_of
from governance.people.subjects import find_subject
from governance.permissions import Permission
from governance.policy.purposes import purposes_of
from governance.vocabulary import Basis, Category
from memories.review import consent
from memsteward.api.core.base import ApiView
from memsteward.api.core.endpoint import NO_EFFECT, Call, OnRetry, endpoint
from memsteward.api.memories.shapes import optional
from memsteward.web.strict import Boolean, Choice, List, Object, String

_RELAY = [Permission.CONSENTS_WRITE]
_READ = [Permission.CONSENTS_WRITE, Permission.AUDIT_READ]
SUBJECT = {"subject": forms.CharField(help_text="Your id of the person")}


class ConsentRequest(Object):
    subject = String(**optional(help_text="Needed unless the key is bound to one"))
    purpose = String(**optional())
    granted = Boolean(help_text="False with no categories ends the whole purpose")
    categories = List(Choice(Category.values), **optional())
    locale = String(
        **optional(max_length=35, help_text="That of the translation which you showed, such as de")
    )


class WithdrawalRequest(Object):
    subject = String(**optional(help_text="Needed unless the key is bound to one"))
    purpose = String(**optional())
    categories = List(Choice(Category.values), **optional(help_text="With none, the whole purpose"))


class LossSerializer(serializers.Serializer[Any]):
    memories = serializers.ListField(source="memory_ids", child=serializers.UUIDField())
    wordings = serializers.IntegerField(help_text="Earlier or waiting versions of memories that stay")


class PauseRequest(Object):
    subject = String(**optional(help_text="Needed unless the key is bound to one"))
    learning_paused = Boolean(**optional())
    recall_paused = Boolean(**optional())


class NoticeSerializer(serializers.Serializer[Any]):
    version = serializers.IntegerField(source="number")
    text = serializers.CharField(allow_blank=True)
    translations = serializers.DictField(child=serializers.CharField(), help_text="Of the text, by language")
    basis = serializers.ChoiceField(Basis.values)
    retention_days = serializers.IntegerField()
    created_at = serializers.DateTimeField()


class ConsentSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField()
    subject_id = serializers.UUIDField()
    controller = serializers.CharField(source="tenant.name")
    purpose = serializers.CharField(source="notice.purpose.slug")
    notice = NoticeSerializer()
    locale = serializers.CharField(
        source="language", help_text="The translation that was shown; empty for `text`"
    )
    act = serializers.ChoiceField(ConsentRecord.Act.values)
    granted = serializers.BooleanField(source="is_grant")
    categories = serializers.SerializerMethodField(
        help_text="Null for staff: they are facts about the person"
    )
    memory_id = serializers.UUIDField(allow_null=True)
    released = serializers.SerializerMethodField(
        help_text="The memories that had waited for it; null for staff"
    )
    relayed_by_id = serializers.UUIDField(allow_null=True, help_text="The host’s agent; null for the portal")
    created_at = serializers.DateTimeField()

    def get_released(self, record: ConsentRecord) -> list[UUID] | None:
        return record.released_ids if self.context["actor"].can(Permission.CONSENTS_WRITE) else None

    def get_categories(self, record: ConsentRecord) -> list[str] | None:
        return record.categories if self.context["actor"].can(Permission.CONSENTS_WRITE) else None


class StanceSerializer(serializers.Serializer[Any]):
    purpose = serializers.CharField()
    granted = serializers.BooleanField(allow_null=True, help_text="Null until the person says")
    categories = serializers.ListField(child=serializers.ChoiceField(Category.values))
    notice = serializers.IntegerField(allow_null=True, help_text="The version that they agreed to")


class ChoicesSerializer(serializers.Serializer[Any]):
    learning_paused = serializers.BooleanField()
    recall_paused = serializers.BooleanField()
    purposes = StanceSerializer(many=True)


def _record(view: ApiView, record_id: UUID) -> Any:
    return ConsentSerializer(
        consents.access_record(view.actor, record_id), context={"actor": view.actor}
    ).data


def _choices(view: ApiView, choices: Choices) -> Response:
    stances = [{"purpose": each.slug, **vars(choices.on(each.slug))} for each in purposes_of(view.actor)]
    return Response(ChoicesSerializer({**vars(choices), "purposes": stances}).data)


class Consents(ApiView):
    @endpoint("List a person’s consent records", needs=_READ, query=SUBJECT, lists=ConsentSerializer)
    def get(self, call: Call) -> Response:
        subject = find_subject(self.actor, call.query.get("subject"))
        nobodys = consents.visible_records(self.actor).none()
        records = consents.records_of(self.actor, subject.id) if subject else nobodys
        return call.query.page(
            records, lambda rows: ConsentSerializer(rows, many=True, context={"actor": self.actor}).data
        )

    @endpoint(
        "Pass on a consent, a withdrawal or an objection",
        needs=_RELAY,
        body=ConsentRequest,
        replies={201: ConsentSerializer},
        retry=OnRetry(lambda data: data["id"], _record),
    )
    def post(self, call: Call) -> Response:
        """Consent releases what waited for it. Withdrawal deletes what rested on it."""
        body = call.body
        with languages.speaking(languages.spoken(body.get("locale"))):
            record = consent.choose(
                self.actor,
                body.get("subject"),
                body.get("purpose"),
                body["granted"],
                body.get("categories") or (),
            )
        return Response(_record(self, record.id), 201)


class WithdrawalPreview(ApiView):
    @endpoint(
        "Say what a withdrawal or an objection would delete",
        needs=_RELAY,
        body=WithdrawalRequest,
        replies={200: LossSerializer},
        retry=NO_EFFECT,
    )
    def post(self, call: Call) -> Response:
        body = call.body
        loss = consent.foresee_withdrawal(
            self.actor, body.get("subject"), body.get("purpose"), body.get("categories") or ()
        )
        return Response(LossSerializer(loss).data)


class OneConsent(ApiView):
    @endpoint("Read a consent receipt", needs=_READ, replies={200: ConsentSerializer})
    def get(self, call: Call, id: UUID) -> Response:
        return Response(_record(self, id))


class PersonsChoices(ApiView):
    @endpoint("Read a person’s choices", needs=_RELAY, query=SUBJECT, replies={200: ChoicesSerializer})
    def get(self, call: Call) -> Response:
        subject = find_subject(self.actor, call.query.get("subject"))
        return _choices(self, choices_of(subject.id if subject else None))

    @endpoint(
        "Pause or resume learning and recall",
        needs=_RELAY,
        body=PauseRequest,
        replies={200: ChoicesSerializer},
    )
    def patch(self, call: Call) -> Response:
        learning, recall = call.body.get("learning_paused"), call.body.get("recall_paused")
        return _choices(
            self, consent.set_pauses(self.actor, call.body.get("subject"), learning=learning, recall=recall)
        )
