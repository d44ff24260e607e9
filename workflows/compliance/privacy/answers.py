"""The ways of closing a request that involve no job."""

from uuid import UUID

from django.utils.translation import gettext as _

from governance.actions import action
from governance.actors import Actor
from governance.errors import Conflict
from governance.permissions import Permission
from workflows.compliance.privacy.corrections import is_correcting
from workflows.compliance.requests import identity, lifecycle, restriction
from workflows.compliance.requests.access import FILE, locked_request
from workflows.compliance.requests.lifecycle import Status
from workflows.compliance.requests.wording import clean
from workflows.models.privacy import PrivacyRequest


@action(*FILE)
def cancel(actor: Actor, request_id: UUID, reason: str = "") -> PrivacyRequest:
    """The person has withdrawn it, or it was entered by mistake."""
    request = locked_request(actor, request_id)
    lifecycle.move(actor, request, Status.CANCELLED, clean("reason", reason))
    restriction.set_in_force(actor, request, False)
    return request


@action(Permission.REQUESTS_WRITE)
def refuse(actor: Actor, request_id: UUID, ground: str, reason: str) -> PrivacyRequest:
    request = locked_request(actor, request_id)
    if not lifecycle.can_move(request, Status.REFUSED):
        raise lifecycle.too_late(request)
    request.ground = ground
    lifecycle.move(actor, request, Status.REFUSED, clean("reason", reason, required=True))
    restriction.set_in_force(actor, request, False)
    return request


@action(Permission.REQUESTS_WRITE)
def finish_correction(actor: Actor, request_id: UUID, answer: str) -> PrivacyRequest:
    """No other type is completed on someone's word alone."""
    request = locked_request(actor, request_id)
    if not is_correcting(request):
        message = _("Only a correction that has been approved is completed by hand.")
        raise Conflict(message, code="not_correcting")
    identity.require_no_doubt(request)
    lifecycle.complete(actor, request, clean("answer", answer, required=True))
    return request


def nothing_held(actor: Actor, request: PrivacyRequest) -> None:
    request.nothing_held = True
    lifecycle.complete(actor, request)
