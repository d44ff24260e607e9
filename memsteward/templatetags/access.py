from typing import Any

from allauth.mfa.utils import is_mfa_enabled
from django import template
from django.http import HttpRequest

from governance.grants import granting
from memsteward.accounts.credentials import may_set_second_factor
from memsteward.accounts.second_factor import recovery_codes_left
from memsteward.accounts.sessions import WayIn
from memsteward.config import providers

register = template.Library()

register.simple_tag(granting.live_grant)


@register.simple_tag
def identity_providers() -> list[providers.Provider]:
    return list(providers.configured().values())


@register.simple_tag
def ways_of_signing_in(request: HttpRequest) -> dict[str, Any]:
    return {
        "provider": WayIn.of(request).provider,
        "has_second_factor": is_mfa_enabled(request.user),
        "codes_left": recovery_codes_left(request.user),
        "may_set_second_factor": may_set_second_factor(request),
    }
