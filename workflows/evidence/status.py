"""How the log stands: what is sealed, what waits, and what the last verification found."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.utils import timezone

from audit.models import Event, PendingEvent
from audit.tree import SealedTree, sealed_trees
from audit.verifier.restarts import Restart
from governance.actors import Actor
from governance.models import Job
from workflows.evidence import restarts, verification
from workflows.models.evidence import Verification

_LATE_AFTER = timedelta(minutes=1)


@dataclass(frozen=True)
class Status:
    logs: list[tuple[SealedTree, Restart | None]]  # newest first
    unsealed: int
    waiting_since: datetime | None
    verified: Verification | None
    running: Verification | None
    is_interrupted: bool  # a verification has begun, and its job has failed

    @property
    def sealed(self) -> int:
        return sum(tree.seal.size for tree, _restart in self.logs)

    @property
    def sealed_at(self) -> datetime | None:
        return self.logs[0][0].seal.signed_at if self.logs else None

    @property
    def is_stalled(self) -> bool:
        return self.waiting_since is not None and self.waiting_since < timezone.now() - _LATE_AFTER

    @property
    def has_unexplained_loss(self) -> bool:
        return any(restart and not restart.is_explained for _tree, restart in self.logs)


def status_of(actor: Actor) -> Status:
    running = verification.visible_verifications(actor).filter(finished_at=None).first()
    trees = sealed_trees(actor.tenant_id)
    begun = restarts.of(actor.tenant_id, trees).by_origin
    pending = PendingEvent.objects.filter(tenant_id=actor.tenant_id)
    oldest = Event.objects.filter(id__in=pending.order_by("id").values("id")[:1]).first()
    return Status(
        [(tree, begun.get(tree.log.origin)) for tree in reversed(trees)],
        pending.count(),
        oldest.timestamp if oldest else None,
        verification.last_finished(),
        running,
        running is not None
        and not Job.objects.filter(Job.UNFINISHED, kind=verification.verify.name).exists(),
    )
