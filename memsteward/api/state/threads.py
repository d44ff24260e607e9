"""Storage for a framework's checkpoints. The Python client's LangGraph saver speaks this."""

import base64
from typing import Any

from django import forms
from django.urls import path
from django.utils.translation import gettext as _
from rest_framework import serializers
from rest_framework.response import Response

from governance.permissions import Permission
from memsteward.api.core.base import ApiView
from memsteward.api.core.endpoint import VERBATIM, Call, endpoint
from memsteward.api.memories.shapes import optional
from memsteward.web.strict import Boolean, List, Object, String
from workflows.models.threads import Thread
from workflows.state.threads import access, copying, pruning, reading, removal, saving
from workflows.state.threads.access import ThreadName

MAX_NAME = 1024
_MAX_BODY = 20 * 1024 * 1024  # the most that can be saved at once, in base64, with room around it
_READ, _WRITE = [Permission.STATE_READ], [Permission.STATE_WRITE]
_WHOSE = "Needed to start a thread, and where several people have one of this name"
_NAMED: dict[str, forms.Field] = {
    "thread": forms.CharField(strip=False),
    "subject": forms.CharField(required=False, help_text=_WHOSE),
}
_RUN: dict[str, forms.Field] = {
    "run": forms.CharField(help_text="As given when they were saved"),
    "subject": forms.CharField(required=False, help_text="Only in this person’s threads"),
}
_SELECTION: dict[str, forms.Field] = {
    "namespace": forms.CharField(required=False, strip=False, help_text="By default, all"),
    "checkpoint": forms.CharField(required=False),
    "before": forms.CharField(required=False, help_text="For the next page: the last checkpoint of this one"),
    "limit": forms.IntegerField(required=False, min_value=1, max_value=100, help_text="By default, 20"),
}


class Base64(serializers.CharField):
    def run_validation(self, data: Any = serializers.empty) -> Any:
        try:
            return base64.b64decode(data, validate=True)
        except (TypeError, ValueError):
            raise serializers.ValidationError(_("Give bytes in base64.")) from None

    def to_representation(self, value: Any) -> str:
        return base64.b64encode(value).decode()


def _name() -> String:
    return String(max_length=MAX_NAME, trim_whitespace=False)


class NamedThread(Object):
    thread = _name()
    subject = String(**optional(help_text=_WHOSE))


class ThreadToCopy(NamedThread):
    target = _name()


class CheckpointToRemove(Object):
    namespace = _name()
    checkpoint = String()


class ThreadToPrune(NamedThread):
    checkpoints = List(CheckpointToRemove(), min_length=1, max_length=pruning.MAX_CHECKPOINTS)


class ThreadPosition(NamedThread):
    namespace = _name()
    checkpoint = String(help_text="Its id. Later ones sort after earlier ones")


class CheckpointToSave(ThreadPosition):
    purpose = String(**optional(help_text="Of the thread that this starts. By default, as for a memory"))
    run = String(**optional(max_length=MAX_NAME, help_text="The framework’s id of the run that saves it"))
    parent = String(**optional(help_text="Only a checkpoint without one can start a thread"))  # type: ignore[assignment]
    data = Base64()  # type: ignore[assignment]


class WriteToSave(Object):
    slot = _name()
    replace = Boolean(default=False, help_text="Otherwise the first write to a slot stands")
    data = Base64()  # type: ignore[assignment]


class WritesToSave(ThreadPosition):
    writes = List(WriteToSave(), max_length=saving.MAX_WRITES)


class ThreadSerializer(serializers.Serializer[Thread]):
    id = serializers.UUIDField(help_text="Ours, as in audit events")
    name = serializers.CharField()
    subject = serializers.CharField(source="subject.external_id")
    created_at = serializers.DateTimeField()
    active_at = serializers.DateTimeField()


class SavedCheckpointSerializer(serializers.Serializer[reading.Saved]):
    namespace = serializers.CharField(source="checkpoint.namespace")
    checkpoint = serializers.CharField(source="checkpoint.checkpoint")
    parent = serializers.CharField(source="checkpoint.parent", allow_blank=True)  # type: ignore[assignment]
    data = Base64(source="checkpoint.data")  # type: ignore[assignment]
    writes = serializers.ListField(child=Base64())


class SavedCheckpointsSerializer(serializers.Serializer[reading.Page]):
    subject = serializers.CharField(allow_null=True)
    results = SavedCheckpointSerializer(many=True)
    more = serializers.BooleanField()


def _named(call: Call) -> ThreadName:
    return ThreadName(call.query.get("thread"), call.query.get("subject"))


def _named_in(body: dict[str, Any]) -> ThreadName:
    return ThreadName(body["thread"], body.get("subject"))


def _position(body: dict[str, Any]) -> saving.Position:
    return saving.Position(_named_in(body), body["namespace"], body["checkpoint"])


class Threads(ApiView):
    @endpoint("List threads", needs=_READ, query={"subject": _NAMED["subject"]}, lists=ThreadSerializer)
    def get(self, call: Call) -> Response:
        """An agent's own, until they expire. Without `subject`, this needs `subjects:list` too."""
        return call.query.page(access.listed_threads(self.agent, call.query.get("subject")))

    @endpoint("Delete a thread", needs=_WRITE, query=_NAMED, replies={204: None})
    def delete(self, call: Call) -> Response:
        """With all its checkpoints. It is no error if there is none."""
        removal.delete_thread(self.agent, _named(call))
        return Response(status=204)


class Checkpoints(ApiView):
    @endpoint(
        "Read a thread’s checkpoints",
        needs=_READ,
        query=_NAMED | _SELECTION,
        replies={200: SavedCheckpointsSerializer},
    )
    def get(self, call: Call) -> Response:
        """Newest first, each with the writes that followed it."""
        selection = reading.Selection(
            **{name: call.query.get(name) for name in _SELECTION if call.query.get(name)}
        )
        page = reading.read_checkpoints(self.agent, _named(call), selection)
        return Response(SavedCheckpointsSerializer(page).data)

    @endpoint(
        "Save a checkpoint", needs=_WRITE, body=CheckpointToSave, replies={204: None}, max_bytes=_MAX_BODY
    )
    def put(self, call: Call) -> Response:
        """Up to 12 MB, which are encrypted and not screened."""
        body = call.body
        saving.save_checkpoint(
            self.agent,
            _position(body),
            body.get("parent"),
            body["data"],
            body.get("purpose"),
            body.get("run"),
        )
        return Response(status=204)

    @endpoint("Delete a run’s checkpoints", needs=_WRITE, query=_RUN, replies={204: None})
    def delete(self, call: Call) -> Response:
        """With their writes, in any of the agent's threads. A thread that has no others is deleted."""
        pruning.delete_run(self.agent, call.query.get("run"), call.query.get("subject"))
        return Response(status=204)


class Prune(ApiView):
    @endpoint("Prune a thread", needs=_WRITE, body=ThreadToPrune, replies={204: None}, retry=VERBATIM)
    def post(self, call: Call) -> Response:
        """Deletes these checkpoints, with their writes. A thread that has no others is deleted."""
        doomed = [pruning.CheckpointName(**each) for each in call.body["checkpoints"]]
        pruning.prune_thread(self.agent, _named_in(call.body), doomed)
        return Response(status=204)


class Copy(ApiView):
    @endpoint("Copy a thread", needs=_WRITE, body=ThreadToCopy, replies={204: None}, retry=VERBATIM)
    def post(self, call: Call) -> Response:
        """To the name `target`, with the same person, purpose and expiry. It is no error if there is none."""
        copying.copy_thread(self.agent, _named_in(call.body), call.body["target"])
        return Response(status=204)


class Writes(ApiView):
    @endpoint(
        "Save a step’s writes", needs=_WRITE, body=WritesToSave, replies={204: None}, max_bytes=_MAX_BODY
    )
    def put(self, call: Call) -> Response:
        """They let a resumed graph skip the steps that had finished."""
        writes = [saving.Write(**each) for each in call.body["writes"]]
        saving.save_writes(self.agent, _position(call.body), writes)
        return Response(status=204)


urlpatterns = [
    path("threads", Threads.as_view(), name="threads"),
    path("threads/checkpoints", Checkpoints.as_view(), name="thread_checkpoints"),
    path("threads/copy", Copy.as_view(), name="copy_thread"),
    path("threads/prune", Prune.as_view(), name="prune_thread"),
    path("threads/writes", Writes.as_view(), name="thread_writes"),
]
