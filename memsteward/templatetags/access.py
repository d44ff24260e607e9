from typing import Any
from uuid import UUID

from allauth.mfa.models import Authenticator
from allauth.mfa.utils import is_mfa_enabled
from django import template
from django.http import HttpRequest

from governance.actors import Actor
from governance.auth.safeguards import asking
from governance.grants import granting
from governance.models.grants import AccessGrant
from governance.permissions import Permission
from memsteward.accounts import providers
from memsteward.accounts.credentials import may_set_second_factor
from memsteward.accounts.sessions import WayIn

register = template.Library()


@register.simple_tag
def live_grant(actor: Actor, subject_id: UUID) -> AccessGrant | None:
    return granting.live_grant(actor, subject_id)


@register.simple_tag
def waiting_for(actor: Actor, route: str) -> int:
    """Count what others have asked that the actor could decide."""
    if not actor.can(Permission.ACCESS_ASK):
        return 0
    if route == "grants":
        return granting.waiting(AccessGrant.objects.exclude(staff__in=[actor.id])).count()
    return asking.waiting().exclude(asked_by__in=[actor.id]).count()


@register.simple_tag
def identity_providers() -> list[providers.Provider]:
    return list(providers.configured().values())


@register.simple_tag
def ways_of_signing_in(request: HttpRequest) -> dict[str, Any]:
    codes = Authenticator.objects.filter(user=request.user, type=Authenticator.Type.RECOVERY_CODES).first()
    return {
        "provider": WayIn.of(request).provider,
        "has_second_factor": is_mfa_enabled(request.user),
        "codes_left": len(codes.wrap().get_unused_codes()) if codes else 0,
        "may_set_second_factor": may_set_second_factor(request),
    }
