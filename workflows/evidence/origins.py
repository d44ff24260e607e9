"""Which log a tenant is writing, and how the next one begins.

The vault decides, since no restore turns it back. A new origin is committed there first, and the main
database follows whenever it can.
"""

import secrets
from uuid import UUID

from django.db.models import Max

from audit import queue
from audit.checkpoints import Checkpoint
from audit.models import Event, Log
from audit.records import Cause
from audit.tree import SealedTree, Tree, sealed_trees
from audit.vocabulary import Action
from governance.actors import SystemActor
from governance.events import NewEvent, record_all
from governance.vault.keys import signer
from governance.vault.models import LogHead


class Diverged(Exception):
    """The main database does not hold what was last signed."""


def current(tenant_id: UUID) -> tuple[LogHead, Tree]:
    """The caller holds the sealer's lock."""
    head = LogHead.objects.filter(tenant_id=tenant_id).order_by("number").last()
    log = Log.objects.filter(tenant_id=tenant_id).order_by("number").last()
    if head is None and log is None:
        head = LogHead.objects.create(tenant_id=tenant_id, number=1, origin=signer(tenant_id).verifier.name)
    if head and log and head.origin == log.origin:
        return head, Tree(log)
    if head is None or head.checkpoint or (log and log.number >= head.number):
        raise Diverged
    return head, _open(head, log)


def begin_anew(tenant_id: UUID, cause: Cause) -> None:
    """The caller holds the sealer's lock."""
    known = LogHead.objects.filter(tenant_id=tenant_id), Log.objects.filter(tenant_id=tenant_id)
    number = max(rows.aggregate(last=Max("number", default=0))["last"] for rows in known) + 1
    # If the vault has been turned back as well, the number may have been used before.
    origin = f"{signer(tenant_id).verifier.name}/{number}-{secrets.token_hex(4)}"
    LogHead.objects.create(tenant_id=tenant_id, number=number, origin=origin, cause=cause)


def _open(head: LogHead, ended: Log | None) -> Tree:
    kept = sealed_trees(head.tenant_id)
    tree = Tree(Log.objects.create(tenant_id=head.tenant_id, number=head.number, origin=head.origin))
    if head.cause:
        queue.place(tree, [_announce(head, kept[-1] if kept else None)])
    if ended:
        queue.carry_over(Tree(ended), tree)
    return tree


def _announce(head: LogHead, kept: SealedTree | None) -> Event:
    """Record the new log's first event: what was last signed, and how much of that is still here."""
    heads = LogHead.objects.filter(tenant_id=head.tenant_id, number__gte=kept.log.number if kept else 0)
    signed = [
        Checkpoint.unchecked(each.checkpoint) for each in heads.exclude(checkpoint="").order_by("number")
    ]
    follows = Checkpoint.unchecked(kept.seal.checkpoint) if kept else None
    announcement = NewEvent(
        Action.LOG_RESTARTED,
        result=head.cause,
        details={
            "origin": head.origin,
            "last_checkpoint": signed[-1].cited() if signed else None,
            "follows": follows.cited() if follows else None,
            "lost": max(sum(each.size for each in signed) - (follows.size if follows else 0), 0),
        },
    )
    system = SystemActor(tenant_id=head.tenant_id)
    record_all(system, [announcement])
    return Event.objects.get(correlation_id=system.correlation_id)
