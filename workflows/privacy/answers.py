"""Closing a request without carrying it out."""

from uuid import UUID

from governance.acting import action
from governance.actors import Actor
from governance.permissions import Permission
from workflows.models.privacy import PrivacyRequest
from workflows.privacy import lifecycle, restriction
from workflows.privacy.access import FILE, locked_request
from workflows.privacy.lifecycle import Status
from workflows.privacy.wording import clean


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
