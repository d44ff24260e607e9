"""The calls on whole people, and the one with which the client starts."""

import ast
import json
from typing import Any

from django import forms
from django.utils.translation import gettext as _
from rest_framework.request import Request
from rest_framework.response import Response

from governance.actors import AgentActor
from governance.errors import Invalid
from governance.models import Subject
from governance.people import owners
from governance.people.subjects import visible_subjects
from governance.permissions import Permission
from memories.access import counts
from memories.access.loaders import reachable
from memories.lifecycle import deletion
from memories.versions.snapshots import Snapshot
from memsteward.compat.mem0 import events, filters, finding, paging, shapes
from memsteward.compat.mem0.base import Mem0View, Outdated
from memsteward.web.errors import problem
from workflows.compliance.privacy import approval
from workflows.compliance.requests.intake import Filing
from workflows.compliance.stores import findings
from workflows.models.privacy import PrivacyRequest

MAX_FILTERS = 2000  # characters


class Ping(Mem0View):
    def get(self, request: Request) -> Response:
        self.read()
        # The client's telemetry would pass an address on, so there is none.
        ids = {"org_id": self.agent.tenant_id, "project_id": self.agent.application_id}
        return Response({"status": "ok", **ids, "user_email": None})


class DeleteAll(Outdated):
    """Older clients also add and list at this address."""

    def delete(self, request: Request) -> Response:
        agent = self.needs(Permission.MEMORIES_DELETE)
        ids = {name: forms.CharField(required=False) for name in shapes.IDS}
        asked = self.read(filters=forms.CharField(required=False, max_length=MAX_FILTERS), **ids)
        written = [_literal(asked.pop("filters"))] if "filters" in asked else []
        clauses = [*written, *({name: value} for name, value in asked.items())]
        chosen = filters.parse({"AND": clauses}) if clauses else None
        if chosen is None or not chosen.confined:
            raise Invalid("user_id", _("Name the person whose memories are to go. Nothing was deleted."))
        subjects = finding.known(agent, finding.people(agent, chosen)).order_by("id")
        deleted = sum(_delete(agent, subject, chosen) for subject in subjects)
        return Response({"message": _("Deleted: %d.") % deleted, "event_id": events.finished(agent)})


def _literal(text: str) -> Any:
    """Mem0's Python client writes its filters into the query string as a repr; others write JSON."""
    try:
        try:
            value = json.loads(text)
        except ValueError:
            value = ast.literal_eval(text)
        # The round trip leaves only what a JSON body could have held.
        return json.loads(json.dumps(value, ensure_ascii=False, allow_nan=False).encode())
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        raise Invalid("filters", _("This cannot be read as a filter. Nothing was deleted.")) from None


def _delete(agent: AgentActor, subject: Subject, chosen: filters.Filter) -> int:
    if chosen.by_person_alone:
        return deletion.delete_memories_of(agent, subject.external_id)
    owners.lock(subject.id)
    # What waits or is paused must go too, so the filter sees it although the agent cannot.
    matches = [
        memory
        for memory in finding.scannable(reachable(agent).filter(owner_id=subject.id))
        if chosen.test(shapes.present(Snapshot.of(memory, memory.shown), subject.external_id))
    ]
    for memory in matches:
        deletion.delete_memory(agent, memory.id)
    return len(matches)


class Entities(Mem0View):
    def get(self, request: Request) -> Response:
        people = visible_subjects(self.needs(Permission.SUBJECTS_LIST)).order_by("created_at", "id")
        # The client reads one page, and takes it for everyone.
        asked = self.read(**paging.PARAMETERS)
        return paging.numbered_page(request, asked, people, _entities, usual_size=paging.MAX_PAGE_SIZE)


def _entities(subjects: list[Subject]) -> list[dict[str, Any]]:
    tallies = counts.tallies([subject.id for subject in subjects])
    return [
        {
            "id": subject.id,
            "name": subject.external_id,
            "type": "user",
            "total_memories": tallies[subject.id].active,
            "created_at": subject.created_at,
            "updated_at": tallies[subject.id].last_change or subject.created_at,
        }
        for subject in subjects
    ]


class OneEntity(Mem0View):
    def delete(self, request: Request, type: str, name: str) -> Response:
        agent = self.needs(Permission.SUBJECTS_ERASE)
        self.read()
        if type != "user":
            message = _("Only a user can be deleted. For the others, call delete_all with a user_id too.")
            raise Invalid("type", message, code="unsupported")
        filed = approval.file(agent, Filing(type=PrivacyRequest.Type.ERASURE, subject=name))
        # Mem0's client would report any success as "deleted".
        if filed.awaits_match:
            detail = _("Nothing is deleted yet: staff have to say who is meant. It is filed as request %s.")
            return Response(problem(409, "awaits_match", detail % filed.id), 409)
        if not filed.has_started:
            detail = _("Nothing is deleted yet: here an erasure waits for staff. It is filed as request %s.")
            return Response(problem(409, "awaits_approval", detail % filed.id), 409)
        erasing = _("The person is out of reach from now on, and is being erased.")
        message = erasing if filed.subject_id else findings.no_one()
        return Response({"message": message, "request_id": filed.id})

    def get(self, request: Request, type: str, name: str) -> Response:
        raise Invalid("profile", _("Memsteward does not support profiles."), code="unsupported")
