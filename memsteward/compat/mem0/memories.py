"""The calls that name memories by their ids."""

from collections.abc import Mapping, Sequence
from typing import Any
from uuid import UUID

from django import forms
from django.utils.translation import gettext as _
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from governance.actors import AgentActor
from governance.errors import Invalid, NotFound, Refusal
from governance.permissions import Permission
from governance.vocabulary import Source
from memories.access import reading
from memories.access.loaders import access_memory, snapshots_of_versions, versions_of
from memories.content import MAX_TEXT
from memories.lifecycle import deletion
from memories.versions.snapshots import Snapshot
from memories.vocabulary import Outcome
from memories.writing import writes
from memories.writing.outcomes import Admission
from memsteward.api.memories.shapes import Metadata, optional
from memsteward.compat.mem0 import shapes
from memsteward.compat.mem0.base import Mem0View, explained, memory_id, refused
from memsteward.web.strict import Choice, List, Object, String
from workflows.models.feedback import Feedback
from workflows.state import feedback

MAX_BATCH = 1000
_NOT_APPLIED = {Outcome.REJECTED, Outcome.OUTDATED}


class Update(Object):
    text = String(**optional(max_length=MAX_TEXT))
    metadata = Metadata(**optional())
    timestamp = serializers.JSONField(**optional())
    expiration_date = String(**optional())


class Named(Object):
    memory_id = String()


class NamedUpdate(Named, Update):
    pass


class Updates(Object):
    memories = List(NamedUpdate(), max_length=MAX_BATCH)


class Deletions(Object):
    memories = List(Named(), max_length=MAX_BATCH)


class Rating(Named):
    feedback = Choice([rating.upper() for rating in Feedback.Rating.values], **optional())
    feedback_reason = String(**optional(allow_blank=True))


class OneMemory(Mem0View):
    def get(self, request: Request, id: str) -> Response:
        agent = self.needs(Permission.MEMORIES_READ)
        self.read()
        memory = reading.read_memory(agent, memory_id(id))
        if memory.content is None:
            raise NotFound
        return Response(_shown(memory) | _rating(feedback.latest_for(agent, memory.id)))

    def put(self, request: Request, id: str) -> Response:
        agent = self.needs(Permission.MEMORIES_WRITE)
        admission = _correct(agent, memory_id(id), _changes(self.read(Update)))
        if admission.outcome in _NOT_APPLIED:
            return refused(explained(admission), [admission])
        memory = _shown(admission.memory) if admission.memory else {"id": admission.memory_id, "memory": None}
        return Response(memory | {"text": memory["memory"], "outcome": admission.outcome})

    def delete(self, request: Request, id: str) -> Response:
        agent = self.needs(Permission.MEMORIES_DELETE)
        # What a memory replaced are its own versions here, and they always go with it.
        self.read(delete_linked=forms.ChoiceField(required=False, choices=[("true", ""), ("false", "")]))
        deletion.delete_memory(agent, memory_id(id))
        return Response({"message": _("The memory is deleted.")})


class History(Mem0View):
    def get(self, request: Request, id: str) -> Response:
        agent = self.needs(Permission.MEMORIES_READ)
        self.read()
        with access_memory(agent, memory_id(id)) as memory:
            rows = {row.number: row for row in versions_of(memory).defer("embedding").order_by("number")}
            snapshots = snapshots_of_versions(agent, rows.values())
        versions = [each for each in reading.note_reading(agent, snapshots) if each.content]
        user_id = _user_id(snapshots[0])
        return Response(
            [
                {
                    "id": rows[version.version].id,
                    "memory_id": version.id,
                    "old_memory": before.text if before else None,
                    "new_memory": version.text,
                    "event": "ADD" if version.version == 1 else "UPDATE",
                    "user_id": user_id,
                    "metadata": shapes.present(version, user_id)["metadata"],
                    "created_at": version.recorded_at,
                    "updated_at": version.recorded_at,
                }
                for before, version in zip([None, *versions], versions, strict=False)
            ]
        )


class Batch(Mem0View):
    """Nothing is changed unless every id is known. After that each item stands alone: the journal has it."""

    def put(self, request: Request) -> Response:
        agent = self.needs(Permission.MEMORIES_WRITE)
        items = self.read(Updates)["memories"]
        changes, faults, admissions = [_changes(item) for item in items], {}, list[Admission]()
        for position, target in _targets(agent, items):
            try:
                admission = _correct(agent, target, changes[position], shows=False)
            except Refusal as refusal:
                faults[position] = refusal.message
                continue
            admissions.append(admission)
            if admission.outcome in _NOT_APPLIED:
                faults[position] = explained(admission)
        if faults:
            return _partly(faults, len(items), [each for each in admissions if each.outcome in _NOT_APPLIED])
        waiting = [each.memory_id for each in admissions if each.outcome.startswith("pending")]
        return Response({"message": _("Updated: %d.") % (len(items) - len(waiting)), "pending": waiting})

    def delete(self, request: Request) -> Response:
        agent = self.needs(Permission.MEMORIES_DELETE)
        items, faults = self.read(Deletions)["memories"], {}
        positions = {target: position for position, target in _targets(agent, items)}
        for target, position in positions.items():
            try:
                deletion.delete_memory(agent, target)
            except Refusal as refusal:
                faults[position] = refusal.message
        if faults:
            return _partly(faults, len(positions), [])
        return Response({"message": _("Deleted: %d.") % len(positions)})


class Rate(Mem0View):
    def post(self, request: Request) -> Response:
        agent = self.needs(Permission.MEMORIES_WRITE)
        body = self.read(Rating)
        rating = (body.get("feedback") or "").lower() or None
        kept = feedback.rate_memory(agent, memory_id(body["memory_id"]), rating, body.get("feedback_reason"))
        return Response({"id": kept.id} | _rating(kept))


def _changes(body: Mapping[str, Any]) -> dict[str, Any]:
    if changes := shapes.changes_in(body):
        return changes
    raise Invalid("text", _("Give text, metadata, timestamp or expiration_date."))


def _correct(agent: AgentActor, target: UUID, changes: dict[str, Any], *, shows: bool = True) -> Admission:
    with access_memory(agent, target) as memory:
        imported = memory.shown.source == Source.IMPORT
    # An update counts as `add` does. As a model's guess, it could never change what was moved here from Mem0.
    if imported and Source.IMPORT not in agent.sources and Source.USER_STATEMENT in agent.sources:
        changes = changes | {"source": Source.USER_STATEMENT}
    return writes.correct(agent, target, changes, shows=shows)


def _targets(agent: AgentActor, items: Sequence[Mapping[str, Any]]) -> list[tuple[int, UUID]]:
    """Return them in the order of their owners, so that two batches never wait for each other's locks."""
    targets = []
    for position, item in enumerate(items):
        try:
            with access_memory(agent, memory_id(item["memory_id"])) as memory:
                targets.append((memory.owner_id, position, memory.id))
        except NotFound as missing:
            missing.message = f"memories[{position}]: {missing.message} {_('Nothing was changed.')}"
            raise
    return [(position, target) for _owner_id, position, target in sorted(targets)]


def _partly(faults: dict[int, str], count: int, admissions: list[Admission]) -> Response:
    named = [f"memories[{position}]: {message}" for position, message in sorted(faults.items())[:20]]
    done = _("The others went through: %d.") % (count - len(faults))
    return refused(" ".join([*named, done]), admissions, failed=sorted(faults))


def _user_id(memory: Snapshot) -> str | None:
    subject = reading.OwnerNames.of([memory]).subjects.get(memory.owner_id)
    return subject.external_id if subject else None


def _shown(memory: Snapshot) -> dict[str, Any]:
    return shapes.present(memory, _user_id(memory))


def _rating(kept: Feedback | None) -> dict[str, Any]:
    return {
        "feedback": kept.rating.upper() or None if kept else None,
        "feedback_reason": kept.reason if kept else None,
    }
