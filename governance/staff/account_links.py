"""Single-use links that the operator prints at the command line: to sign in, and to set up."""

from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from audit.vocabulary import Action
from governance.actors import SystemActor
from governance.auth import tokens
from governance.auth.authentication import memberships_of
from governance.db.locks import lock_name
from governance.db.slugs import slug_from
from governance.errors import NotFound
from governance.events import record
from governance.models import AccountLink, Tenant, User
from governance.permissions import Role
from governance.policy.purposes import FIRST_PURPOSE, create_purpose
from governance.staff.members import Duties, add_staff
from governance.tenancy import INSTALLATION_ID, INSTALLATION_SLUG, in_tenant
from governance.tenants import create_tenant, organisations

LIFETIME = timedelta(hours=24)


def create_sign_in_link(user: User) -> str:
    for membership in memberships_of(user.id):
        with in_tenant(membership.tenant_id):
            record(SystemActor(tenant_id=membership.tenant_id), Action.SIGN_IN_LINK_CREATED, membership)
    return _create(user)


def create_setup_link() -> str:
    return _create(None)


def find_sign_in_link(token: str) -> AccountLink | None:
    return _unexpired(token).exclude(user=None).select_related("user").first()


def find_setup_link(token: str) -> AccountLink | None:
    return None if organisations().exists() else _unexpired(token).filter(user=None).first()


@transaction.atomic
def redeem_sign_in_link(link: AccountLink, user: User, password: str) -> None:
    """The first such link proves whose account it is, so it ends any earlier password and its sessions."""
    _spend(link)
    if password or not user.vouched_for:
        user.set_password(password or None)
    user.vouched_for = True
    user.save()


def _spend(link: AccountLink) -> None:
    """Use the link up. Of two visitors at once, only one gets past this."""
    if not AccountLink.objects.filter(id=link.id).delete()[0]:
        raise NotFound


@transaction.atomic
def set_up(link: AccountLink, organisation: str, admin: User, duties: Duties) -> Tenant:
    """Create the first tenant and its admin, who is also the installation's first operator."""
    lock_name(b"tenants")
    if organisations().exists():
        raise NotFound
    _spend(link)
    taken = {INSTALLATION_SLUG, *Tenant.objects.values_list("slug", flat=True)}
    tenant = create_tenant(slug_from(organisation, taken), organisation)
    admin.vouched_for = True
    admin.save()
    create_purpose(SystemActor(tenant_id=tenant.id), FIRST_PURPOSE)
    add_staff(SystemActor(tenant_id=tenant.id), admin, duties)
    add_staff(SystemActor(tenant_id=INSTALLATION_ID), admin, Duties(roles=[Role.ADMIN]))
    return tenant


def _create(user: User | None) -> str:
    token = tokens.mint()
    AccountLink.objects.create(user=user, digest=tokens.digest(token), expires_at=timezone.now() + LIFETIME)
    return token


def _unexpired(token: str) -> QuerySet[AccountLink]:
    return AccountLink.objects.filter(digest=tokens.digest(token), expires_at__gt=timezone.now())
