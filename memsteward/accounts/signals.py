"""Django and django-allauth announce these moments, and offer no other hook for them."""

from typing import Any

from allauth.mfa import signals as mfa
from allauth.mfa.models import Authenticator
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.signals import user_logged_in
from django.dispatch import receiver
from django.http import HttpRequest

from audit.vocabulary import Action
from governance.auth.account_events import tell_tenants
from governance.auth.authentication import memberships_of
from governance.models import User
from governance.staff.offboarding import end_sessions
from memsteward.accounts.freshness import note_proof


@receiver(user_logged_in)
def _signed_in(request: HttpRequest, **signal: Any) -> None:
    note_proof(request)


@receiver(mfa.authenticator_added)
def _factor_added(request: HttpRequest, user: User, authenticator: Authenticator, **signal: Any) -> None:
    if authenticator.type == Authenticator.Type.TOTP:
        end_sessions(user)
        update_session_auth_hash(request, user)
        tell_tenants(memberships_of(user.id), Action.SECOND_FACTOR_SET, enabled=True)


@receiver(mfa.authenticator_removed)
def _factor_removed(user: User, authenticator: Authenticator, **signal: Any) -> None:
    if authenticator.type == Authenticator.Type.TOTP:
        tell_tenants(memberships_of(user.id), Action.SECOND_FACTOR_SET, enabled=False)


@receiver(mfa.authenticator_reset)
def _codes_renewed(user: User, **signal: Any) -> None:
    tell_tenants(memberships_of(user.id), Action.SECOND_FACTOR_SET, new_codes=True)


@receiver(mfa.authentication_failed)
def _factor_failed(user: User, **signal: Any) -> None:
    tell_tenants(memberships_of(user.id), Action.SECOND_FACTOR_FAILED)
