"""search and get_all. They cover the people whom the filter names, so no one's memory reaches another."""

from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext as _
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from governance.actors import AgentActor
from governance.errors import Invalid
from governance.models import Subject
from governance.people.subjects import find_subject, visible_subjects
from governance.permissions import Permission
from memories.access import reading
from memories.access.loaders import reachable, snapshots_for, with_status
from memories.content import MAX_TEXT
from memories.models import Memory
from memories.recall.recalling import recall
from memories.recall.selection import MAX_LIMIT, Question
from memories.versions.snapshots import Snapshot
from memories.vocabulary import Status
from memsteward.api.memories.shapes import Metadata, optional
from memsteward.compat.mem0 import filters, paging, shapes
from memsteward.compat.mem0.base import Mem0View
from memsteward.web.strict import Choice, Integer, List, Number, Object, String

MAX_PEOPLE = 50
MAX_TOP_K = 1000  # as at Mem0
MAX_SCANNED = 20_000  # memories are encrypted, so each one is opened to be filtered


class Finding(Object):
    filters = serializers.JSONField(**optional())
    categories = List(String(), **optional())
    fields_ = List(Choice(shapes.FIELDS), **optional())
    source = shapes.caller()  # type: ignore[assignment]
    latest_only = shapes.flag()  # either way: what has been replaced is never supplied
    show_expired = shapes.Only(False)
    output_format = shapes.Only("v1.1")
    version = shapes.Only("v2", "v3")

    def get_fields(self) -> dict[str, Any]:
        # A serializer has an attribute of that name itself.
        return {name.removesuffix("_"): field for name, field in super().get_fields().items()}


class Searching(Finding):
    query = String()
    top_k = Integer(**optional(min_value=1, max_value=MAX_TOP_K))
    threshold = Number(**optional(min_value=0, max_value=1))
    metadata = Metadata(**optional())
    keyword_search = shapes.flag()  # either way: a recall weighs words and meaning together
    rerank = shapes.Only(False)


class Listing(Finding):
    start_date = String(**optional())
    end_date = String(**optional())


@dataclass(frozen=True, kw_only=True, repr=False)
class FilteredQuestion(Question):
    test: filters.Test

    def wants(self, memory: Snapshot) -> bool:
        # What is shared with the person counts as theirs here.
        return super().wants(memory) and self.test(shapes.present(memory, None) | {"user_id": self.subject})


class Search(Mem0View):
    def post(self, request: Request) -> Response:
        agent = self.needs(Permission.MEMORIES_READ)
        body = self.read(Searching)
        chosen, limit, results = _filter(agent, body), min(body.get("top_k") or 10, MAX_LIMIT), {}
        for user_id in people(agent, chosen):
            question = FilteredQuestion(
                subject=user_id,
                query=body["query"][-MAX_TEXT:],  # a whole prompt ends with what is asked now
                limit=limit,
                min_score=body.get("threshold") or 0,
                standing=False,
                test=chosen.test,
            )
            for each in recall(agent, question).explanation.results:
                if each.memory and each.memory.content:
                    found: dict[str, Any] = {"score": each.use.score, "outdated_by": each.use.outdated_by}
                    results[each.memory.id] = shapes.present(each.memory, user_id) | found
        best = sorted(results.values(), key=lambda memory: -memory["score"])[:limit]
        return Response({"results": [shapes.trimmed(memory, body.get("fields")) for memory in best]})


class GetAll(Mem0View):
    def post(self, request: Request) -> Response:
        agent = self.needs(Permission.MEMORIES_READ)
        body = self.read(Listing, **paging.PARAMETERS)
        chosen = _filter(agent, body)
        everyone = chosen.open_ended and agent.can(Permission.SUBJECTS_LIST)
        subjects = visible_subjects(agent) if everyone else known(agent, people(agent, chosen))
        active = with_status(reachable(agent), Status.ACTIVE).filter(owner_id__in=subjects.values("id"))
        snapshots = snapshots_for(agent, scannable(active))
        user_ids = names_of(subjects.filter(id__in={each.owner_id for each in snapshots}))
        matches = [
            each
            for each in snapshots
            if each.content and chosen.test(shapes.present(each, user_ids[each.owner_id]))
        ]

        def present(page: list[Snapshot]) -> list[dict[str, Any]]:
            for owner_id in {each.owner_id for each in page}:
                reading.note_reading(agent, [each for each in page if each.owner_id == owner_id])
            return [shapes.trimmed(shapes.present(m, user_ids[m.owner_id]), body.get("fields")) for m in page]

        return paging.numbered_page(request, body, matches, present, usual_size=100)


def _filter(agent: AgentActor, body: dict[str, Any]) -> filters.Filter:
    beside = {
        "categories": body.get("categories"),
        "metadata": body.get("metadata"),
        "created_at": {
            verb: body[name] for verb, name in (("gte", "start_date"), ("lte", "end_date")) if body.get(name)
        },
    }
    given = body.get("filters") or ({"user_id": "*"} if agent.subject_id else None)
    return filters.parse({"AND": [given, *({name: value} for name, value in beside.items() if value)]})


def people(agent: AgentActor, chosen: filters.Filter) -> list[str]:
    if agent.subject_id and not chosen.confined:
        return list(names_of(Subject.objects.filter(id=agent.subject_id)).values())
    if chosen.open_ended or not (chosen.named or chosen.confined):
        message = _("Name each person by user_id. Only get_all can cover everyone, with the permission %s.")
        raise Invalid("filters", message % Permission.SUBJECTS_LIST.value)
    if len(chosen.named) > MAX_PEOPLE:
        raise Invalid("filters", _("Name up to %d people.") % MAX_PEOPLE)
    return sorted(chosen.named)


def known(agent: AgentActor, user_ids: list[str]) -> QuerySet[Subject]:
    subjects = (find_subject(agent, user_id) for user_id in user_ids)
    return Subject.objects.filter(id__in=[subject.id for subject in subjects if subject])


def names_of(subjects: QuerySet[Subject]) -> dict[Any, str]:
    return {subject.id: subject.external_id for subject in subjects}


def scannable(memories: QuerySet[Memory]) -> list[Memory]:
    if memories.count() > MAX_SCANNED:
        message = _("These people have more than %d memories in all. Name fewer, or page through the API.")
        raise Invalid("filters", message % MAX_SCANNED, code="too_many")
    return list(memories.defer("head__embedding").order_by("-created_at", "-id"))
