"""Every recall, answer and person that a suspect version reached."""

import csv
import io
from collections.abc import Iterable

from django.db.models import QuerySet

from audit.vocabulary import Action
from governance.acting import action
from governance.actors import Actor
from governance.events import record
from governance.models import Agent
from governance.permissions import Permission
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
def export(actor: Actor, incident: Incident) -> str:
    agents, text = dict(Agent.objects.values_list("id", "slug")), io.StringIO()
    writer = csv.writer(text)
    writer.writerow(_COLUMNS)
    for use in exposures_of(incident).order_by("created_at").iterator(1000):
        trace = use.trace
        person = trace.subject.external_id if trace.subject else ""
        row = [
            use.created_at.isoformat(),
            person,
            trace.subject_id,
            agents.get(trace.agent_id),
            trace.id,
            trace.correlation_id,
            trace.answer_id,
            use.memory_id,
            use.version,
            use.used,
        ]
        writer.writerow(map(_as_text, row))
    record(actor, Action.INCIDENT_EXPORTED, incident)
    return text.getvalue()


def _as_text(value: object) -> str:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    cell = "" if value is None else str(value)
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell
