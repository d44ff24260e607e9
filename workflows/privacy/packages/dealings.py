"""The sections about what was done with a person's data, and by whom."""

from collections.abc import Iterator
from functools import partial
from typing import Any
from uuid import UUID

from django.db.models import Count, Max, Min, Q, QuerySet
from django.utils.translation import gettext as _

from audit.models import Event
from audit.vocabulary import Action, ActorType
from governance.models import Agent, ConsentRecord
from governance.models.grants import AccessPurpose
from governance.reveals import Shown
from governance.tenancy import current_tenant_id
from governance.vocabulary import Basis, Category
from memories.models import Trace
from workflows.models.privacy import PrivacyRequest, RequestStep
from workflows.privacy.packages.sections import BATCH, Entry, Section

_TO_A_MODEL = [Action.EXTRACTION_SENT, Action.CONFLICT_SENT, Action.SESSION_SENT]
_TO_AN_AGENT = Q(action__in=[Action.MEMORY_USED, Action.CONTEXT_BUILT]) | Q(action__endswith=".read")


def sections(subject_id: UUID) -> list[Section]:
    return [
        consents_section(subject_id),
        Section(
            "recipients",
            _("Who received it"),
            _("The assistants and outside models that have been given data about you."),
            partial(_recipients, subject_id),
            "recipients",
        ),
        Section(
            "uses",
            _("When it was used"),
            _("Each recent time that an assistant asked about you, and what it was given."),
            partial(_uses, subject_id),
            "uses",
            free_text=["query"],
        ),
        Section(
            "staff_lookups",
            _("When our staff looked"),
            _("Staff can read your data only with a reason on record."),
            partial(_lookups, subject_id),
            "lookups",
        ),
        Section(
            "requests",
            _("Your requests"),
            _("What you have asked of us, and what we answered."),
            partial(_requests, subject_id),
            "requests",
            free_text=["history"],
        ),
    ]


def consents_section(subject_id: UUID) -> Section:
    about = _("Each time that you agreed, withdrew or objected, with what you were told.")
    return Section("consents", _("Your consents"), about, partial(_consents, subject_id), "consents")


def trail_section(subject_id: UUID) -> Section:
    about = _("Our audit trail’s entries about you. They hold no words of yours.")
    return Section("audit_trail", _("Everything that happened"), about, partial(_trail, subject_id), "trail")


def _events(subject_id: UUID) -> QuerySet[Event]:
    return Event.objects.filter(tenant_id=current_tenant_id(), subject_id=subject_id)


def _consents(subject_id: UUID) -> Iterator[Entry]:
    records = ConsentRecord.objects.filter(subject_id=subject_id).select_related("notice__purpose")
    for each in records.order_by("created_at").iterator(BATCH):
        yield {
            "id": each.id,
            "at": each.created_at,
            "act": ConsentRecord.Act(each.act),
            "purpose": each.notice.purpose.slug,
            "basis": Basis(each.notice.basis),
            "special_categories": [Category(name) for name in each.categories],
            "notice": {"number": each.notice.number, "text": each.notice.text},
        }


def _recipients(subject_id: UUID) -> Iterator[Entry]:
    agents = Agent.objects.select_related("application").in_bulk()
    given_nothing = Q(details__has_key="memories", details__memories=[])
    reads = _events(subject_id).filter(_TO_AN_AGENT, agent_id__in=agents)
    for agent_id, span in _spans(reads.exclude(given_nothing), "agent_id"):
        agent = agents[agent_id]
        yield {"type": "agent", "name": agent.name, "application": agent.application.slug, **span}
    for model, span in _spans(_events(subject_id).filter(action__in=_TO_A_MODEL), "model"):
        yield {"type": "model", "name": model, "application": None, **span}


def _spans(events: QuerySet[Event], column: str) -> Iterator[tuple[Any, Entry]]:
    """Say how often, and from when to when, each value of the column occurs."""
    rows = events.values(column).annotate(
        times=Count("id"), first_at=Min("timestamp"), last_at=Max("timestamp")
    )
    for row in rows.order_by("first_at"):
        span: Entry = dict(row)
        yield span.pop(column), span


def _uses(subject_id: UUID) -> Iterator[Entry]:
    agents = dict(Agent.objects.values_list("id", "name"))
    traces = Trace.objects.filter(subject_id=subject_id).prefetch_related("uses").order_by("created_at", "id")
    for trace in traces.iterator(BATCH):
        yield {
            "id": trace.id,
            "at": trace.created_at,
            "agent": agents.get(trace.agent_id),
            "purpose": trace.purpose,
            "query": trace.query,
            "answer_id": trace.answer_id,
            "memories": [
                {"id": use.memory_id, "version": use.version, "score": use.score, "used": use.used}
                for use in sorted(trace.uses.all(), key=lambda use: use.position)
            ],
        }


def _lookups(subject_id: UUID) -> Iterator[Entry]:
    for event in _events(subject_id).filter(action=Action.STAFF_LOOKED).order_by("timestamp").iterator(BATCH):
        yield {
            "at": event.timestamp,
            "role": event.actor_role,
            "purpose": AccessPurpose(event.details["purpose"]),
            "saw": Shown(event.details["shown"]),
        }


def _requests(subject_id: UUID) -> Iterator[Entry]:
    requests = PrivacyRequest.objects.filter(subject_id=subject_id).prefetch_related("steps")
    for request in requests.order_by("created_at"):
        yield {
            "id": request.id,
            "type": PrivacyRequest.Type(request.type),
            "status": PrivacyRequest.Status(request.status),
            "received_on": request.received_on,
            "due_on": request.due_on,
            "history": [
                {"at": step.created_at, "step": RequestStep.Kind(step.kind), "words": step.text}
                for step in request.steps.all()
                if not step.is_internal
            ],
        }


def _trail(subject_id: UUID) -> Iterator[Entry]:
    agents = dict(Agent.objects.values_list("id", "name"))
    columns = "timestamp", "action", "actor_type", "agent_id", "resource_id"
    rows = _events(subject_id).order_by("timestamp", "id").values_list(*columns)
    for at, action, actor_type, agent_id, resource_id in rows.iterator(BATCH):
        yield {
            "at": at,
            "action": Action(action),
            "by": ActorType(actor_type),
            "agent": agents.get(agent_id) if agent_id else None,
            "resource_id": resource_id,
        }
