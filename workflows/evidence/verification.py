"""Checks the stored log as the offline command checks an export: daily, and when staff ask."""

from collections.abc import Sequence
from dataclasses import asdict
from datetime import timedelta
from uuid import UUID

from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy

from audit.checkpoints import Checkpoint
from audit.log import Detail
from audit.merkle import Frontier, Subtree
from audit.models import Event, Leaf, Log, PendingEvent
from audit.notes import Unverified
from audit.tree import LOWEST_LEVEL, Damaged, SealedTree, sealed_leaves, sealed_trees
from audit.verifier.faults import Broken, Fault
from audit.verifier.lines import Entry, Retention, Signed
from audit.verifier.walk import Walk
from audit.vocabulary import Action, Decision
from governance import jobs
from governance.actions import action
from governance.actors import Actor, SystemActor
from governance.db.locks import lock_name
from governance.events import NewEvent, record, record_all
from governance.models import Job
from governance.models.base import found
from governance.permissions import Permission
from governance.tenancy import current_tenant_id
from governance.vault.keys import signer
from workflows.evidence import lines, restarts, sealing
from workflows.models.evidence import Verification

BATCH = 10_000


def visible_verifications(actor: Actor) -> QuerySet[Verification]:
    actor.require(Permission.AUDIT_READ)
    return Verification.objects.order_by("-created_at")


def last_finished() -> Verification | None:
    return Verification.objects.exclude(finished_at=None).order_by("created_at").last()


def is_due(every: timedelta) -> bool:
    since = timezone.now() - every
    return (
        not Verification.objects.filter(created_at__gt=since).exists()
        and Log.objects.filter(tenant_id=current_tenant_id(), started_at__lte=since).exists()
    )


@action(Permission.AUDIT_READ)
def ask_for_verification(actor: Actor) -> Verification:
    """Start one, or return the one that is running."""
    verification, is_new = _running(actor)
    if is_new:
        record(actor, Action.VERIFICATION_ASKED, verification)
    jobs.enqueue(actor, verify)
    return verification


@jobs.job_kind("audit.verify", gettext_lazy("Verify the audit log"))
def verify(actor: SystemActor, job: Job) -> jobs.Progress:
    sealing.seal_now(actor.tenant_id)  # which is also what notices a log that has been cut short
    verification, trees = _running(actor)[0], sealed_trees(actor.tenant_id)
    before = verification.checked
    try:
        if not (remaining := _advance(verification, trees)):
            restarts.of(actor.tenant_id, trees).check()
            _check_for_strays(actor.tenant_id, trees)
    except Broken as broken:
        verification.finding, remaining = asdict(broken), 0
        _report(actor, verification, broken)
    verification.finished_at = None if remaining else timezone.now()
    verification.save()
    return jobs.Progress("checking", verification.checked - before, remaining)


def _running(actor: Actor) -> tuple[Verification, bool]:
    if running := Verification.objects.filter(finished_at=None).first():
        return running, False
    lock_name(b"verification" + actor.tenant_id.bytes)
    return Verification.objects.get_or_create(finished_at=None)


def _advance(verification: Verification, trees: Sequence[SealedTree]) -> int:
    """Check the next stretch, from one checkpoint to another, and return how many entries are left."""

    def left_in(tree: SealedTree) -> int:
        done = verification.index if tree.log.number == verification.log else 0
        return max(tree.seal.size - done, 0) if tree.log.number >= verification.log else 0

    for before, tree in zip([None, *trees], trees, strict=False):
        if left := left_in(tree):
            start = tree.seal.size - left
            stop = (tree.seals.filter(size__gte=start + BATCH).first() or tree.seal).size
            _check_stretch(tree, before, start, stop)
            verification.log, verification.index = tree.log.number, stop
            verification.checked += stop - start
            break
    return sum(map(left_in, trees))


def _check_stretch(tree: SealedTree, before: SealedTree | None, start: int, stop: int) -> None:
    """Ending on a signed root vouches for the whole stretch, and for the stored edge that it starts from."""
    origin, key = tree.log.origin, signer(tree.log.tenant_id).verifier
    try:
        follows = Checkpoint.unchecked(before.seal.checkpoint) if before else None
        walk = Walk(key, origin, follows, tree.frontier(start) if start else Frontier())
    except (Damaged, Unverified):
        raise Broken(Fault.DAMAGED, origin, 0, last=start) from None
    nodes: dict[Subtree, bytes] = {}
    for line in lines.stretch(tree, start, stop):
        if isinstance(line, Entry):
            nodes |= {each: value for each, value in walk.take(line).items() if each.level >= LOWEST_LEVEL}
        elif isinstance(line, Signed):
            walk.check(line)
        elif isinstance(line, Retention):
            walk.excuse(line)
    walk.finish()
    stored = tree.stored(nodes)
    for each in (each for each, value in nodes.items() if stored.get(each) != value):
        raise Broken(Fault.DAMAGED, origin, each.leaves[0], last=each.leaves[-1])


def _check_for_strays(tenant_id: UUID, trees: Sequence[SealedTree]) -> None:
    """Find an event that was slipped in past the queue, and that staff would take for a sealed one."""
    if not trees:
        return
    newer = Leaf.objects.filter(tenant_id=tenant_id, log__gte=trees[-1].log.number)
    placed = (sealed_leaves(trees) | newer).filter(event_id=OuterRef("event_id"))
    queued = PendingEvent.objects.filter(id=OuterRef("id"))
    strays = Event.objects.filter(~Exists(placed), ~Exists(queued), tenant_id=tenant_id)
    for event_id in strays.values_list("event_id", flat=True)[:1]:
        raise Broken(Fault.STRAY, trees[-1].log.origin, 0, str(event_id))


def _report(actor: SystemActor, verification: Verification, broken: Broken) -> None:
    where: dict[str, Detail] = {"index": broken.index, "event_id": broken.event_id or None}
    failure = NewEvent(
        Action.VERIFICATION_FAILED, verification, None, Decision.DENY, broken.fault, details=where
    )
    record_all(actor, [failure])


def access_verification(actor: Actor, verification_id: UUID) -> Verification:
    return found(visible_verifications(actor).filter(id=verification_id).first())
