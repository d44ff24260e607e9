"""Where a request stands against its deadline today."""

from dataclasses import dataclass, replace
from datetime import date

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from workflows.compliance.requests import settings
from workflows.compliance.requests.deadlines import Deadline, Step, deadline
from workflows.models.privacy import DeskSettings, PrivacyRequest

SOON = 7


@dataclass(frozen=True)
class Timing:
    deadline: Deadline
    days_left: int | None  # None once it is closed
    is_paused: bool
    in_time: bool | None  # None while it is open, or if it was withdrawn
    acknowledge_by: date | None  # while that is still to be done

    @property
    def is_overdue(self) -> bool:
        return self.days_left is not None and self.days_left < 0

    @property
    def is_urgent(self) -> bool:
        return self.days_left is not None and self.days_left <= SOON and not self.is_paused

    @property
    def words(self) -> str:
        if self.days_left is None:
            return "" if self.in_time is None else _("In time") if self.in_time else _("Late")
        if self.is_paused:
            return _("Clock paused")
        if self.days_left < 0:
            return ngettext("%d day overdue", "%d days overdue", -self.days_left) % -self.days_left
        if self.days_left == 0:
            return _("Due today")
        return ngettext("%d day left", "%d days left", self.days_left) % self.days_left


def timing_of(request: PrivacyRequest, desk: DeskSettings | None = None) -> Timing:
    desk, clock, asked_on = desk or settings.current(), request.clock, request.clarification_asked_on
    paused = bool(clock.can_pause and asked_on and asked_on <= request.due_on)
    if paused and asked_on:
        clock = replace(clock, paused_days=clock.paused_days + max((desk.today - asked_on).days, 0))
    worked_out = deadline(clock)
    if not request.is_open and worked_out.due_on != request.due_on:
        recorded = Step(request.due_on, _("This is the deadline that stood when the request was closed."))
        worked_out = Deadline((worked_out.steps[0], recorded))
    answered = request.closed_at if request.status != PrivacyRequest.Status.CANCELLED else None
    return Timing(
        worked_out,
        days_left=(worked_out.due_on - desk.today).days if request.is_open else None,
        is_paused=paused,
        in_time=desk.day_of(answered) <= request.due_on if answered else None,
        acknowledge_by=worked_out.acknowledge_by if request.is_open and not request.acknowledged_on else None,
    )
