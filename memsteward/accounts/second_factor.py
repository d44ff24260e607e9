"""TOTP and recovery codes, as django-allauth does them, with their secrets under a key in the vault."""

import base64
from typing import Any

from allauth.core import context
from allauth.mfa.adapter import DefaultMFAAdapter
from allauth.mfa.models import Authenticator
from allauth.mfa.totp.forms import ActivateTOTPForm
from allauth.mfa.totp.internal.auth import SECRET_SESSION_KEY
from django.db import transaction
from django.db.models import QuerySet

from audit.vocabulary import Action
from governance.auth.account_events import tell_tenants
from governance.auth.authentication import memberships_of
from governance.models import Staff, User
from governance.staff.offboarding import end_sessions
from governance.tenancy import INSTALLATION_ID
from governance.vault import keys

_KEY_ID = keys.TenantKey.RECORDS.id(INSTALLATION_ID)
_PLACE = b"mfa.authenticator.data"
_OFFERED = "offered_totp_secret"


class Adapter(DefaultMFAAdapter):
    def encrypt(self, text: str) -> str:
        return base64.b64encode(keys.cipher(_KEY_ID).encrypt(text.encode(), _PLACE)).decode()

    def decrypt(self, encrypted_text: str) -> str:
        return keys.cipher(_KEY_ID).decrypt(base64.b64decode(encrypted_text), _PLACE).decode()


class ActivationForm(ActivateTOTPForm):
    """Until its first code, the secret waits in the session. That is a database row too."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        session, adapter = context.request.session, Adapter()
        if _OFFERED in session:
            session[SECRET_SESSION_KEY] = adapter.decrypt(session[_OFFERED])
        super().__init__(*args, **kwargs)
        session[_OFFERED] = adapter.encrypt(session.pop(SECRET_SESSION_KEY))


def unenrolled(staff: QuerySet[Staff]) -> QuerySet[Staff]:
    enrolled = Authenticator.objects.filter(type=Authenticator.Type.TOTP).values("user_id")
    return staff.exclude(user__in=enrolled).order_by("user__email")


def recovery_codes_left(user: Any) -> int:
    codes = Authenticator.objects.filter(user=user, type=Authenticator.Type.RECOVERY_CODES).first()
    return len(codes.wrap().get_unused_codes()) if codes else 0


@transaction.atomic
def reset(user: User) -> None:
    """For the operator, when someone has lost both their device and their codes."""
    if Authenticator.objects.filter(user=user).delete()[0]:
        end_sessions(user)
        tell_tenants(memberships_of(user.id), Action.SECOND_FACTOR_RESET)
