"""Codes by email. One goes to any address, by a job, so that neither answer nor timing shows who is known."""

import hmac
import secrets
from datetime import timedelta
from uuid import UUID

from django.core.exceptions import ValidationError
from django.core.mail import EmailMessage
from django.core.validators import validate_email
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from governance import jobs, languages
from governance.actors import SystemActor
from governance.auth import tokens
from governance.errors import Invalid
from governance.models import AddressCheck, Job
from governance.people.identifiers import normal_form
from governance.people.subjects import MAX_EXTERNAL_ID
from governance.tenancy import current_tenant_id
from governance.vault import keys
from governance.vocabulary import AliasType

CODE_LIFETIME = timedelta(minutes=15)
CONFIRMED_LIFETIME = timedelta(minutes=45)
MAX_TRIES = 5
_DIGITS = 6
_SECOND_PRESS = timedelta(seconds=10)


def clean_address(field: str, typed: str) -> str:
    """Return the normal form. Mail goes to that, so that whoever reads it has the address that is matched."""
    address = normal_form(AliasType.EMAIL, typed.strip()[: MAX_EXTERNAL_ID + 1]) or ""
    try:
        validate_email(address if len(address) <= MAX_EXTERNAL_ID else "")
        domain = address.rpartition("@")[2]
        if domain.encode("idna").decode("ascii" if domain.isascii() else "idna") != domain:
            raise UnicodeError  # mail would go to another domain, as to "strasse" for "straße"
    except (ValidationError, UnicodeError):
        raise Invalid(field, _("That does not look like an email address.")) from None
    return address


def send(address: str) -> str:
    """Return the token by which the browser that asked can enter the code."""
    token, check = _begin(address, CODE_LIFETIME)
    jobs.enqueue(SystemActor(tenant_id=check.tenant_id), send_code, check.id)
    return token


def vouched_for(address: str, team_ids: list[UUID] | None = None) -> str:
    """Return the token of a check that needs no code, since an identity provider has made its own."""
    return _begin(address, CONFIRMED_LIFETIME, confirmed=True, team_ids=team_ids)[0]


def find(token: str) -> AddressCheck | None:
    return _live().filter(digest=tokens.digest(token)).first()


def confirm(check: AddressCheck, typed: str) -> bool:
    """A code works once. Each try counts, also when several come at the same moment."""
    unconfirmed = _live().filter(id=check.id, confirmed=False)
    if not unconfirmed.filter(tries__lt=MAX_TRIES).update(tries=F("tries") + 1):
        return False
    check.refresh_from_db()
    code = "".join(filter(str.isdigit, typed))
    if not hmac.compare_digest(bytes(check.code_digest or b""), _digest(check, code)):
        return False
    return bool(unconfirmed.update(confirmed=True, expires_at=timezone.now() + CONFIRMED_LIFETIME))


def end(check: AddressCheck) -> None:
    """Leave it a moment, since a second press aborts the answer to the first."""
    soon = timezone.now() + _SECOND_PRESS
    _live().filter(id=check.id, expires_at__gt=soon).update(expires_at=soon)


@jobs.job_kind("portal.send_code", gettext_lazy("Email a code"), sends_mail=True)
def send_code(actor: SystemActor, job: Job) -> jobs.Progress:
    if check := _live().filter(id__in=[job.target_id], code_digest=None).first():
        code = f"{secrets.randbelow(10**_DIGITS):0{_DIGITS}}"
        _live().filter(id=check.id).update(code_digest=_digest(check, code))
        with languages.speaking(check.language):
            facts = {"code": code, "organisation": check.tenant.name}
            body = _(
                "Your code is %(code)s.\n\nEnter it on the privacy page of %(organisation)s, within 15 "
                "minutes. Tell it to no one. If you did not ask for it, you need do nothing."
            )
            EmailMessage(_("Your code for %(organisation)s") % facts, body % facts, to=[check.address]).send()
    return jobs.Progress("sending", 1)


def _begin(
    address: str, lifetime: timedelta, *, confirmed: bool = False, team_ids: list[UUID] | None = None
) -> tuple[str, AddressCheck]:
    token = tokens.mint()
    return token, AddressCheck.objects.create(
        digest=tokens.digest(token),
        address=address,
        language=languages.current(),
        confirmed=confirmed,
        team_ids=team_ids,
        expires_at=timezone.now() + lifetime,
    )


def _live() -> QuerySet[AddressCheck]:
    return AddressCheck.objects.filter(expires_at__gt=timezone.now())


def _digest(check: AddressCheck, code: str) -> bytes:
    """Keyed, since six digits are soon tried."""
    return keys.cipher(keys.TenantKey.LOOKUP.id(current_tenant_id())).digest("code", check.id.hex, code)
