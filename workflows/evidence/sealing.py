"""Seals committed events into the tree, and signs checkpoints without ever signing a fork.

There are three commits, in this order:

1. The main database gives pending events their places.
2. The vault takes the new checkpoint, which has to extend the one that it holds.
3. The main database takes the checkpoint, and only then can anyone read it.

After a crash between any two, the places still lead through the vault's checkpoint, and sealing goes on.
If they do not, the database has been turned back, and sealing goes on under a new origin.
"""

import logging
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from uuid import UUID

from django.db import connection, connections

from audit import queue
from audit.checkpoints import Checkpoint
from audit.merkle import Frontier, Subtree
from audit.models import Leaf, Node, PendingEvent, Seal
from audit.proofs import Inclusion
from audit.records import Cause
from audit.tree import Damaged, Tree
from governance.db.locks import lock_name
from governance.models import Tenant
from governance.tenancy import in_tenant
from governance.vault.keys import signer
from governance.vault.models import LogHead
from workflows import rounds
from workflows.evidence import origins, proving

logger = logging.getLogger(__name__)


def seal(tenant_id: UUID) -> None:
    """Seal all that has been committed. Inside a transaction, use `seal_now`."""
    if _is_settled(tenant_id):
        return
    try:
        _catch_up(tenant_id)
    except origins.Diverged:
        _begin_anew_if_diverged(tenant_id)
        _catch_up(tenant_id)


def seal_all() -> None:
    seal_each(Tenant.objects.values_list("id", flat=True))


def seal_each(tenant_ids: Iterable[UUID]) -> set[UUID]:
    """Return those whose log could not be sealed."""
    failed = set()
    for tenant_id in list(tenant_ids):
        try:
            seal(tenant_id)
        except Exception:
            logger.exception("The log of tenant %s could not be sealed", tenant_id)
            failed.add(tenant_id)
    return failed


def seal_now(tenant_id: UUID) -> None:
    """Seal on a connection of its own, so that no rollback by the caller can undo what was signed."""
    if connection.in_atomic_block:
        with ThreadPoolExecutor(1) as aside:
            if aside.submit(_seal_if_committed, tenant_id).result():
                return
    # A tenant that is itself uncommitted, like the demo while it fills, would roll back with its whole log.
    seal(tenant_id)


def prove_now(tenant_id: UUID, event_id: UUID) -> Inclusion:
    """Return the proof of an event that an earlier transaction has committed."""
    seal_now(tenant_id)
    with in_tenant(tenant_id):
        return proving.inclusion(tenant_id, event_id)


def restart_after_restore(tenant_id: UUID) -> None:
    with _turn(tenant_id):
        origins.begin_anew(tenant_id, Cause.RESTORED)
    seal(tenant_id)


def is_turned_back(tenant_id: UUID) -> bool:
    """Return whether the database lacks what was last signed, as it does after a restore."""
    with _turn(tenant_id):
        try:
            _extend(*origins.current(tenant_id))
        except origins.Diverged:
            return True
    return False


def _seal_if_committed(tenant_id: UUID) -> bool:
    try:
        if committed := Tenant.objects.filter(id=tenant_id).exists():
            seal(tenant_id)
        return committed
    finally:
        connections.close_all()


def _is_settled(tenant_id: UUID) -> bool:
    head = LogHead.objects.filter(tenant_id=tenant_id).order_by("number").last()
    if head is None or not head.checkpoint:
        return False
    with in_tenant(tenant_id):
        last = Seal.objects.filter(tenant_id=tenant_id).order_by("log", "size").last()
        return (
            last is not None
            and last.checkpoint == head.checkpoint
            and not PendingEvent.objects.filter(tenant_id=tenant_id).exists()
            and not Leaf.objects.filter(tenant_id=tenant_id, log=last.log, index=last.size).exists()
        )


@contextmanager
def _turn(tenant_id: UUID) -> Iterator[None]:
    with in_tenant(tenant_id):
        lock_name(b"sealer" + tenant_id.bytes)
        yield


def _begin_anew_if_diverged(tenant_id: UUID) -> None:
    """Look again under the lock, since another sealer may have begun anew meanwhile."""
    with _turn(tenant_id):
        try:
            _extend(*origins.current(tenant_id))
        except origins.Diverged:
            logger.error("The database of tenant %s no longer holds its signed audit log", tenant_id)
            origins.begin_anew(tenant_id, Cause.TURNED_BACK)


def _catch_up(tenant_id: UUID) -> None:
    more = True
    while more:
        with _turn(tenant_id):
            more = queue.place_pending(origins.current(tenant_id)[1])
        with _turn(tenant_id):
            _sign(*origins.current(tenant_id))
            rounds.note_stirring([tenant_id])


def _sign(head: LogHead, tree: Tree) -> None:
    frontier, nodes = _extend(head, tree)
    if not frontier.size or tree.seals.filter(size=frontier.size).exists():
        return
    checkpoint = Checkpoint(head.origin, frontier.size, frontier.root).signed(signer(head.tenant_id))
    # The lock is the main database's, so it does not keep out a copy of that database on the same vault.
    if not LogHead.objects.filter(pk=head.pk, checkpoint=head.checkpoint).update(checkpoint=checkpoint):
        raise origins.Diverged
    Node.objects.bulk_create(tree.rows_for(nodes), ignore_conflicts=True)
    Seal.objects.create(tenant_id=head.tenant_id, log=head.number, size=frontier.size, checkpoint=checkpoint)


def _extend(head: LogHead, tree: Tree) -> tuple[Frontier, dict[Subtree, bytes]]:
    """Hash the leaves past the last seal, and make sure that they lead through the vault's checkpoint."""
    size = last.size if (last := tree.seals.last()) else 0
    try:
        frontier = tree.frontier(size)
    except Damaged:
        raise origins.Diverged from None
    signed = Checkpoint.unchecked(head.checkpoint) if head.checkpoint else Checkpoint("", 0, Frontier().root)

    def is_signed() -> bool:
        return frontier.size == signed.size and frontier.root == signed.root

    nodes: dict[Subtree, bytes] = {}
    extends = is_signed()
    for index, value in tree.leaves.filter(index__gte=size).order_by("index").values_list("index", "hash"):
        if index != frontier.size:
            raise origins.Diverged
        nodes |= frontier.append(bytes(value))
        extends = extends or is_signed()
    if not extends:
        raise origins.Diverged
    return frontier, nodes
