"""Where an erasure stands, for whoever watches it."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any
from uuid import UUID

from governance import jobs, languages
from governance.models import Job
from workflows.compliance.erasure import keeping, preview, running, signed, tally, undecided
from workflows.models.erasure import Erasure
from workflows.models.privacy import PrivacyRequest

Step = Erasure.Step

_WORKING: list[Step] = [step for step in Step if step not in {Step.HELD, Step.UNDECIDED, Step.DONE}]


@dataclass(frozen=True)
class ErasureStatus:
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

    @cached_property
    def undecided(self) -> list[preview.Contribution]:
        return preview.to_decide(self.erasure.request) if self.erasure.undecided_ids else []

    @property
    def decide_by(self) -> datetime | None:
        return undecided.decide_by(self.erasure) if self.erasure.undecided_ids else None

    @cached_property
    def holds(self) -> list[keeping.Keeping]:
        """Return the holds in force now, which may be more than when the erasure stopped for them."""
        is_waiting = self.erasure.hold_ids or self.erasure.undecided_ids
        return keeping.holds_against(self.erasure) if is_waiting else []

    @property
    def has_failed(self) -> bool:
        return self.is_moving and self.job is not None and self.job.status == Job.Status.FAILED

    @property
    def is_stalled(self) -> bool:
        return self.is_moving and jobs.is_stalled()

    @property
    def steps(self) -> list[tuple[Step, str]]:
        """Each step with "done", "current", "held", "undecided" or "open"."""
        step = Step(self.erasure.step)
        reached = _WORKING.index(step) if step in _WORKING else len(_WORKING)
        states = {each: "done" if place < reached else "open" for place, each in enumerate(_WORKING)}
        if step in states:
            states[step] = "current"
        if self.erasure.hold_ids:
            needing_the_key = _WORKING[_WORKING.index(Step.ROWS) :]
            waiting = [Step.SHARED, Step.RECEIPT] if self.erasure.key_destroyed_at else needing_the_key
            states |= dict.fromkeys(waiting, "held")
        if self.erasure.undecided_ids and not self.is_moving:
            states[Step.SHARED] = "undecided"
            if step == Step.UNDECIDED:
                states[Step.RECEIPT] = "undecided"
        return list(states.items())

    @property
    def receipt(self) -> dict[str, Any] | None:
        return signed.read(self.erasure.receipt) if self.erasure.receipt else None

    @property
    def translated_receipt(self) -> dict[str, Any] | None:
        return self.receipt and self.receipt | self.erasure.translations.get(languages.current(), {})

    @property
    def found_nothing(self) -> bool:
        """A portal link or an objection makes a person too, whose data may all be under another id."""
        if self.erasure.subject_id is None:
            return True
        receipt = self.receipt if self.erasure.request.searched else None
        return receipt is not None and not (receipt["retained"] or tally.has_content(receipt["erased"]))


def status_of(request_id: UUID) -> ErasureStatus | None:
    """The caller has loaded the request for its actor. Before approval there is nothing to tell."""
    erasure = Erasure.objects.select_related("request").filter(id=request_id).first()
    if erasure is None:
        return None
    since = Job.objects.filter(
        created_at__gte=erasure.created_at, kind=running.erase.name, target_id=erasure.id
    )
    return ErasureStatus(erasure, since.order_by("-created_at").first())
