"""Takes an access or erasure request to every connection. Each errand is a job of its own."""

import uuid
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby
from operator import attrgetter
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from audit.vocabulary import Action
from governance import jobs, journal
from governance.actions import action
from governance.actors import Actor, SystemActor
from governance.db import streaming
from governance.errors import Conflict, Invalid
from governance.events import record
from governance.models import Subject
from governance.models.base import found
from governance.permissions import Permission
from governance.vault import keys
from governance.vault.models import JournalEntry
from workflows.compliance.requests.access import ids_of
from workflows.compliance.stores import misfiled, pending_ids, running, settling
from workflows.compliance.stores.outcomes import Outcome
from workflows.exchange.connections import retries
from workflows.exchange.connections.stores import records
from workflows.models.connections import Connection, Copy, Errand
from workflows.models.privacy import PrivacyRequest
from workflows.models.stores import Item
from workflows.people import index

MAX_NOTE = 2000
MAX_FINDINGS = 100_000


@dataclass(frozen=True, repr=False)
class OutsideItem:
    connection: str
    id: str
    text: str
    created_at: datetime | None
    details: dict[str, Any]


def send(actor: Actor, request: PrivacyRequest) -> None:
    """Call this while the person's key lives. It sends nothing twice, and makes no network call itself."""
    sent = set(Errand.objects.filter(request=request).values_list("id", flat=True))
    # After a restore the keys may be gone already. The journal then has the errand, and what came of it.
    with suppress(keys.KeyDestroyed):
        ids = ids_of(request)
        for errand in _needed(request) if ids else ():
            if errand.id not in sent:
                with suppress(keys.KeyDestroyed):
                    if request.is_erasure:
                        pending_ids.pack(errand, ids)
                    _start(actor, errand)


def _needed(request: PrivacyRequest) -> Iterator[Errand]:
    for each in Connection.objects.all():
        errand_id = uuid.uuid5(request.id, str(each.id))
        yield Errand(id=errand_id, request=request, connection=each, name=each.name, kind=each.kind)
    if index.is_far_behind() or misfiled.any_for(request):
        errand_id = uuid.uuid5(request.id, Errand.MISFILED)
        yield Errand(id=errand_id, request=request, name=str(misfiled.NAME), kind=Errand.MISFILED)


def settled(request: PrivacyRequest) -> bool:
    return not Errand.objects.filter(request=request, settled_at=None).exists()


def outcomes(request: PrivacyRequest) -> list[Outcome]:
    return [Outcome.of(errand) for errand in Errand.objects.filter(request=request)]


def copies(request: PrivacyRequest) -> Iterator[OutsideItem]:
    for errand in Errand.objects.filter(request=request):
        for copy in streaming.in_order(Copy.objects.filter(errand=errand)):
            item = copy.item
            changed_at = records.moment(item["changed_at"])
            yield OutsideItem(errand.name, item["id"], item["text"], changed_at, item["details"])


def visible_errands(actor: Actor) -> QuerySet[Errand]:
    actor.require(Permission.REQUESTS_READ)
    return Errand.objects.select_related("request", "connection")


def access_errand(actor: Actor, errand_id: UUID) -> Errand:
    return found(visible_errands(actor).filter(id=errand_id).first())


def errands_of(actor: Actor, request_id: UUID) -> QuerySet[Errand]:
    return visible_errands(actor).filter(request_id=request_id)


def holding_up_erasures() -> list[list[Errand]]:
    """Return, for each connection, the errands that have failed or that wait for staff, oldest first."""
    unsettled = Errand.objects.filter(
        settled_at=None, request__type=PrivacyRequest.Type.ERASURE, request__closed_at=None
    ).exclude(result__in=[Errand.Result.PENDING, Errand.Result.HELD])
    ordered = unsettled.select_related("connection").order_by("name", "created_at")
    return [list(some) for _name, some in groupby(ordered, attrgetter("name"))]


def unsettled_at(connection: Connection) -> QuerySet[Errand]:
    return connection.errands.filter(settled_at=None).select_related("request").order_by("created_at")


@action(Permission.REQUESTS_WRITE)
def retry(actor: Actor, errand_id: UUID) -> Errand:
    errand = _unsettled(actor, errand_id)
    retries.wake([errand.id])
    return errand


@action(Permission.REQUESTS_WRITE)
def decide(actor: Actor, errand_id: UUID, decision: str) -> Errand:
    """Say whether the request covers the items that may be newer than it, or someone else's."""
    errand = _unsettled(actor, errand_id)
    if errand.result != Errand.Result.UNDECIDED:
        raise Conflict(_("Nothing in this store waits for a decision."), code="nothing_to_decide")
    errand.decision, errand.decided_at, errand.result = decision, timezone.now(), Errand.Result.PENDING
    errand.save()
    details = {"connection_id": errand.connection_id, "decision": decision, "items": errand.doubtful}
    record(actor, Action.ERRAND_DECIDED, errand.request, subject_id=errand.request.subject_id, **details)
    retries.wake([errand.id])
    return errand


def holders_in(actor: Actor, errand: Errand) -> list[Subject]:
    """Return whom the person's misfiled items lie under."""
    actor.require(Permission.REQUESTS_WRITE)
    if errand.kind != Errand.MISFILED:
        return []
    items = misfiled.items_of(actor, settling.ids_for(errand), errand.request.subject_id)
    return list(Subject.objects.filter(id__in={each.owner_id for each in items}).order_by("created_at"))


@action(Permission.REQUESTS_WRITE)
def confirm(actor: Actor, errand_id: UUID, note: str, findings: str = "") -> Errand:
    """Settle an errand on an officer's word, which is what the receipt then says.

    For an access request, `findings` is what the store holds, and goes into the person's package.
    """
    errand = _unsettled(actor, errand_id)
    if not 0 < len(note.strip()) <= MAX_NOTE:
        raise Invalid("note", _("Say what was done, in up to %d characters.") % MAX_NOTE)
    if errand.result == Errand.Result.HELD:
        raise Conflict(_("A hold covers this person, so nothing may be deleted yet."), code="held")
    if errand.kind == Errand.MISFILED:
        raise Conflict(_("These items are here, so decide on them or refile them."), code="not_by_hand")
    if findings and errand.request.is_erasure:
        raise Invalid("findings", _("Only an access request takes findings."))
    if len(findings) > MAX_FINDINGS:
        raise Invalid("findings", _("Use up to %d characters.") % MAX_FINDINGS)
    if findings.strip():
        errand.found = 1
        settling.keep_copies(errand, [Item(id="", subject=None, text=findings.strip())])
    errand.note, errand.confirmed_by_id = note.strip(), actor.id
    settling.settle(actor, errand, Errand.Result.BY_HAND)
    retries.wake([errand.id])
    return errand


def _unsettled(actor: Actor, errand_id: UUID) -> Errand:
    errand = settling.locked(access_errand(actor, errand_id))
    if errand.settled_at:
        raise Conflict(_("This store has been seen to already."), code="errand_settled")
    return errand


def _start(actor: Actor, errand: Errand) -> None:
    if errand.is_for_staff:
        errand.result = Errand.Result.FOR_STAFF
    errand.save()
    jobs.enqueue(actor, running.run_errand, errand.id)


@journal.replays(pending_ids.SENT)
def _send_again(entry: JournalEntry) -> None:
    if errand := pending_ids.reinstated(entry):
        _start(SystemActor(tenant_id=entry.tenant_id), errand)
