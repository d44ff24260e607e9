"""Where an erasure stands, for whoever watches it."""

from dataclasses import dataclass
from typing import Any
from uuid import UUID

from governance import jobs
from governance.models import Job
from workflows.erasure import running, signed
from workflows.models.erasure import Erasure

Step = Erasure.Step

_WORKING = [step for step in Step if step not in {Step.HELD, Step.DONE}]
_NEEDS_NO_HOLD = {Step.KEY, Step.CONFIRM}


@dataclass(frozen=True)
class Standing:
    erasure: Erasure
    job: Job | None  # finished jobs are not kept for long

    @property
    def is_moving(self) -> bool:
        return self.erasure.step in _WORKING

    @property
    def has_failed(self) -> bool:
        return self.is_moving and self.job is not None and self.job.status == Job.Status.FAILED

    @property
    def is_stalled(self) -> bool:
        return self.is_moving and jobs.is_stalled()

    @property
    def steps(self) -> list[tuple[Step, str]]:
        """Each step with "done", "current" or "open"."""
        reached = _WORKING.index(Step(self.erasure.step)) if self.is_moving else len(_WORKING)
        put_off = _NEEDS_NO_HOLD if self.erasure.hold_ids else set()
        return [
            (step, "open" if step in put_off or place > reached else "done" if place < reached else "current")
            for place, step in enumerate(_WORKING)
        ]

    @property
    def receipt(self) -> dict[str, Any] | None:
        return signed.read(self.erasure.receipt) if self.erasure.receipt else None


def standing_of(request_id: UUID) -> Standing | None:
    """The caller has loaded the request for its actor. Before approval there is nothing to tell."""
    erasure = Erasure.objects.filter(id=request_id).first()
    if erasure is None:
        return None
    since = Job.objects.filter(
        created_at__gte=erasure.created_at, kind=running.erase.name, target_id=erasure.id
    )
    return Standing(erasure, since.order_by("-created_at").first())
