"""Every recall, answer and person that a suspect version reached."""

from collections.abc import Iterable, Iterator

from django.db.models import QuerySet

from audit.vocabulary import Action
from governance.acting import action
from governance.actors import Actor
from governance.events import record
from governance.models import Agent
from governance.permissions import Permission
from governance.spreadsheets import csv_chunks
from governance.streaming import in_order
from memories.models import Use
from workflows.models.incidents import Incident, IncidentItem

_COLUMNS = (
    "time",
    "person",
    "person_id",
    "agent",
    "trace_id",
    "correlation_id",
    "answer_id",
    "memory_id",
    "version",
    "used",
)


def exposures(items: Iterable[IncidentItem]) -> list[Use]:
    numbers = {item.memory_id: item.numbers for item in items}
    uses = Use.objects.filter(memory_id__in=numbers).select_related("trace")
    return [use for use in uses if use.version in numbers[use.memory_id]]


def exposures_of(incident: Incident) -> QuerySet[Use]:
    uses = Use.objects.filter(id__in=[use.id for use in exposures(incident.items.all())])
    return uses.select_related("trace__subject")


@action(Permission.INCIDENTS_READ)
def export(actor: Actor, incident: Incident) -> Iterator[bytes]:
    record(actor, Action.INCIDENT_EXPORTED, incident)
    return csv_chunks(_COLUMNS, _rows(incident))


def _rows(incident: Incident) -> Iterator[list[object]]:
    agents = dict(Agent.objects.values_list("id", "slug"))
    for use in in_order(exposures_of(incident)):
        trace = use.trace
        yield [
            use.created_at,
            trace.subject.external_id if trace.subject else "",
            trace.subject_id,
            agents.get(trace.agent_id),
            trace.id,
            trace.correlation_id,
            trace.answer_id,
            use.memory_id,
            use.version,
            use.used,
        ]
