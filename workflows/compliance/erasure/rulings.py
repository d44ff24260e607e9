"""An officer's decision on one shared memory that came from a person who is to be erased."""

from dataclasses import dataclass, replace
from uuid import UUID

from django.utils.translation import gettext as _

from audit.vocabulary import Action
from governance.actions import action
from governance.actors import StaffActor
from governance.errors import Conflict, Invalid, NotFound
from governance.events import record
from governance.models import Application, Team
from governance.models.base import found
from governance.permissions import Permission
from governance.tenancy import in_tenant
from governance.vocabulary import Scope
from memories.admission.drafts import Address, Draft
from memories.content import Content
from memories.lifecycle import deletion
from memories.models import Memory
from memories.versions import transitions
from memories.vocabulary import Kind, Outcome, Status
from memories.writing import writes
from workflows.compliance.erasure import preview, running, undecided
from workflows.compliance.requests.access import locked
from workflows.compliance.requests.wording import clean
from workflows.models.erasure import KEEPING_GROUNDS, Ruling
from workflows.models.privacy import PrivacyRequest

Choice = Ruling.Choice


@dataclass(frozen=True, kw_only=True, repr=False)
class Decision:
    choice: str
    text: str = ""  # of a rewrite
    ground: str = ""  # for keeping
    reason: str = ""


@action(Permission.REQUESTS_WRITE)
def decide(actor: StaffActor, request_id: UUID, memory_id: UUID, decision: Decision) -> Ruling:
    request = locked(preview.access_erasure_request(actor, request_id).id)
    erasure = running.lock(request.id)
    memory = contribution(request, memory_id)
    ruling = Ruling.objects.filter(request=request, memory_id=memory_id).first()
    ruling = ruling or Ruling(request=request, memory_id=memory_id)
    ruling.choice, ruling.ground, ruling.decided_by_id = decision.choice, _ground(decision), actor.id
    ruling.reason = clean("reason", decision.reason, required=decision.choice == Choice.KEEP)
    _withdraw(actor, memory, ruling.replacement_id)
    ruling.replacement_id = (
        _propose(actor, memory, decision.text) if ruling.choice == Choice.REWRITE else None
    )
    ruling.save()
    if erasure:
        undecided.carry_out(actor, erasure, ruling)
    else:
        # A first approval was of other decisions.
        request.approver_ids = []
        request.save()
    record(
        actor,
        Action.ERASURE_RULED,
        request,
        subject_id=request.subject_id,
        memory_id=memory_id,
        choice=ruling.choice,
        ground=ruling.ground or None,
        replacement_id=ruling.replacement_id,
    )
    return ruling


def contribution(request: PrivacyRequest, memory_id: UUID) -> Memory:
    """Return the memory, if it can be decided on now."""
    if open_one := next((each for each in preview.to_decide(request) if each.memory.id == memory_id), None):
        return open_one.memory
    if request.is_open and not preview.has_begun(request):
        raise NotFound
    message = _("This request no longer waits for a decision on that memory.")
    raise Conflict(message, code="request_started")


def _ground(decision: Decision) -> str:
    if decision.choice != Choice.KEEP:
        return ""
    if decision.ground not in KEEPING_GROUNDS:
        raise Invalid("ground", _("Name the ground for keeping it: %s.") % ", ".join(KEEPING_GROUNDS))
    return decision.ground


def _propose(actor: StaffActor, memory: Memory, text: str) -> UUID:
    """Make a new memory of the words alone. The old one's key, tags and history could all name the person."""
    if Content(text).plain_text() == memory.shown.content.plain_text():
        raise Invalid(
            "text", _("Write it anew, without the person. To leave it as it is, choose to keep it.")
        )
    address = Address(
        scope=Scope(memory.scope),
        team=Team.objects.filter(id=memory.owner_id).values_list("slug", flat=True).first(),
        application=Application.objects.filter(id=memory.owner_id).values_list("slug", flat=True).first(),
        purpose=memory.purpose,
    )
    # For this one proposal the officer writes as a reviewer would. Someone else still has to approve it.
    writer = replace(
        actor,
        permissions=actor.permissions | {Permission.SHARED_WRITE},
        team_ids=frozenset({memory.owner_id}),
    )
    admission = writes.remember(writer, address, Draft(Content(text), kind=Kind(memory.shown.kind)))
    if admission.outcome == Outcome.DUPLICATE:
        raise Invalid("text", _("Another shared memory says this already, so this one can be erased."))
    if admission.outcome != Outcome.PENDING_REVIEW:
        raise Invalid("text", " ".join(reason.message for reason in admission.reasons))
    return found(admission.memory_id)


def _withdraw(actor: StaffActor, original: Memory, replacement_id: UUID | None) -> None:
    """Take back an earlier rewrite, unless it has been approved."""
    if replacement_id is None:
        return
    with in_tenant(original.tenant_id):
        target = transitions.lock_if_live(replacement_id)
        if target and target[1].status != Status.ACTIVE:
            deletion.delete_locked(actor, target[0], [target[1]])
