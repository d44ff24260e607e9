"""Where an erasure stands, for whoever watches it."""

from dataclasses import dataclass
from typing import Any
from uuid import UUID

from governance import jobs
from governance.models import Job
from workflows.erasure import running, signed
from workflows.models.erasure import Erasure
from workflows.models.privacy import PrivacyRequest

Step = Erasure.Step

_WORKING = [step for step in Step if step not in {Step.HELD, Step.DONE}]


@dataclass(frozen=True)
class Standing:
    erasure: Erasure
    job: Job | None  # finished jobs are not kept for long

    @property
    def is_moving(self) -> bool:
        return self.erasure.step in _WORKING and not self.waits_for_stores

    @property
    def waits_for_stores(self) -> bool:
        return (
            self.erasure.step == Step.RECEIPT and self.erasure.request.status == PrivacyRequest.Status.WAITING
        )

    @property
    def has_failed(self) -> bool:
        return self.is_moving and self.job is not None and self.job.status == Job.Status.FAILED

    @property
    def is_stalled(self) -> bool:
        return self.is_moving and jobs.is_stalled()

    @property
    def steps(self) -> list[tuple[Step, str]]:
        """Each step with "done", "current", "held" or "open"."""
        step = Step(self.erasure.step)
        reached = _WORKING.index(step) if step in _WORKING else len(_WORKING)
        states = {each: "done" if place < reached else "open" for place, each in enumerate(_WORKING)}
        if step in states:
            states[step] = "current"
        if self.erasure.hold_ids:
            states |= dict.fromkeys(_WORKING[_WORKING.index(Step.ROWS) :], "held")
        return list(states.items())

    @property
    def receipt(self) -> dict[str, Any] | None:
        return signed.read(self.erasure.receipt) if self.erasure.receipt else None


def standing_of(request_id: UUID) -> Standing | None:
    """The caller has loaded the request for its actor. Before approval there is nothing to tell."""
    erasure = Erasure.objects.select_related("request").filter(id=request_id).first()
    if erasure is None:
        return None
    since = Job.objects.filter(
        created_at__gte=erasure.created_at, kind=running.erase.name, target_id=erasure.id
    )
    return Standing(erasure, since.order_by("-created_at").first())
