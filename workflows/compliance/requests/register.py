"""The register as a whole: whom its lines are about, its figures and its export."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, timedelta
from uuid import UUID

from celery.utils.functional import chunks
from django.db.models import Count, F, Q, QuerySet
from django.db.models.functions import TruncDate
from django.utils import timezone

from audit.vocabulary import Action
from governance.actions import action
from governance.actors import Actor
from governance.db.streaming import BATCH, in_order
from governance.events import record
from governance.models import Subject
from governance.outbound.spreadsheets import csv_chunks
from governance.permissions import Permission
from workflows.compliance.requests import settings
from workflows.compliance.requests.access import visible_requests
from workflows.compliance.requests.lifecycle import Kind, Status
from workflows.compliance.requests.timing import SOON, timing_of
from workflows.models.privacy import DeskSettings, PrivacyRequest


@dataclass(frozen=True)
class Figures:
    open: int
    unmatched: int  # of the open ones, those that wait to learn who is meant
    due_soon: int
    overdue: int
    answered: int  # in the last year
    in_time: int


def figures(actor: Actor) -> Figures:
    requests, desk = visible_requests(actor), settings.current()
    near = requests.filter(PrivacyRequest.OPEN, due_on__lte=desk.today + timedelta(days=SOON))
    urgent = [timing for each in near if (timing := timing_of(each, desk)).is_urgent]
    answered = requests.filter(closed_at__gt=timezone.now() - timedelta(days=365)).exclude(
        status=Status.CANCELLED
    )
    # Postgres reads some zones' names, such as CET, without their summer time. So it only rules out.
    doubtful = answered.alias(day=TruncDate("closed_at", tzinfo=UTC)).filter(day__gte=F("due_on"))
    late = sum(
        bool(at and desk.day_of(at) > due_on) for at, due_on in doubtful.values_list("closed_at", "due_on")
    )
    counts = {"answered": (count := answered.count()), "in_time": count - late}
    overdue = sum(each.is_overdue for each in urgent)
    counts |= requests.filter(PrivacyRequest.OPEN).aggregate(
        open=Count("id"), unmatched=Count("id", filter=Q(awaits_match=True))
    )
    return Figures(due_soon=len(urgent) - overdue, overdue=overdue, **counts)


def names(requests: Iterable[PrivacyRequest]) -> dict[UUID, str | None]:
    """Return the person's id for each request, or None where it has been erased or was never kept."""
    requests = list(requests)
    people = Subject.objects.filter(erased_at=None).in_bulk(
        [each.subject_id for each in requests if each.subject_id]
    )
    return {
        each.id: people[each.subject_id].external_id if each.subject_id in people else each.stranger
        for each in requests
    }


@action(Permission.REQUESTS_READ)
def export(actor: Actor, requests: QuerySet[PrivacyRequest]) -> Iterator[bytes]:
    """Export the register as CSV, without people's own words, which no erasure could recall from a file."""
    record(actor, Action.REGISTER_EXPORTED, count=requests.count())
    return csv_chunks(_COLUMNS, _rows(requests.prefetch_related("steps")))


_COLUMNS = (
    *("id", "number", "reference", "person", "subject_id", "type", "regime", "channel", "received_on"),
    *("acknowledged_on", "identity_confirmed_on", "paused_days", "extended_on", "extension_reason", "due_on"),
    *("status", "closed_on", "days_taken", "in_time", "nothing_held", "refusal_ground", "refusal_reason"),
)


def _rows(requests: QuerySet[PrivacyRequest]) -> Iterator[list[object]]:
    for batch in chunks(in_order(requests), BATCH):
        people, desk = names(batch), settings.current()
        for request in batch:
            worked_out = _worked_out(request, desk) | {"person": people[request.id]}
            yield [worked_out[name] if name in worked_out else getattr(request, name) for name in _COLUMNS]


def _worked_out(request: PrivacyRequest, desk: DeskSettings) -> dict[str, object]:
    words, now = {step.kind: step.words for step in request.steps.all()}, timing_of(request, desk)
    closed_on = desk.day_of(request.closed_at) if request.closed_at else None
    return {
        "due_on": now.deadline.due_on,
        "closed_on": closed_on,
        "days_taken": (closed_on - request.received_on).days if closed_on else None,
        "in_time": now.in_time,
        "extension_reason": words.get(Kind.EXTENDED),
        "refusal_ground": request.ground,
        "refusal_reason": words.get(Kind.REFUSED),
    }
