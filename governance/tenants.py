import uuid
from dataclasses import asdict

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from audit.vocabulary import Action
from governance.actions import action
from governance.actors import Actor, SystemActor
from governance.db.locks import lock_name, lock_setup
from governance.db.slugs import check_slug, name_for
from governance.errors import Conflict, Invalid
from governance.events import record
from governance.models import PolicyVersion, Staff, Tenant
from governance.people import owners
from governance.permissions import Permission, Role
from governance.policy import Rules, purposes
from governance.tenancy import INSTALLATION_ID, INSTALLATION_SLUG, in_tenant
from governance.vault import keys
from governance.vocabulary import Basis, Scope


def organisations() -> QuerySet[Tenant]:
    """Return the tenants that are neither built in nor made up."""
    return Tenant.objects.filter(is_demo=False).exclude(id=INSTALLATION_ID)


def create_tenant(slug: str, name: str = "", *, is_demo: bool = False) -> Tenant:
    """Only the operator creates tenants: by provisioning, or through the set-up link."""
    installation()
    tenant = Tenant(id=uuid.uuid4(), slug=check_slug(slug), name=name_for(slug, name), is_demo=is_demo)
    with in_tenant(tenant.id):
        lock_name(b"tenants")
        if Tenant.objects.filter(slug=slug).exists():
            raise Invalid("slug", _("Another organisation has this short name."), code="taken")
        _establish(tenant, Scope.TENANT)
    return tenant


def installation() -> Tenant:
    """Return the tenant that holds global memories, making it on first use."""
    with in_tenant(INSTALLATION_ID):
        lock_name(b"tenants")
        tenant = Tenant.objects.filter(id=INSTALLATION_ID).first()
        if tenant is None:
            tenant = Tenant(id=INSTALLATION_ID, slug=INSTALLATION_SLUG, name="Installation")
            _establish(tenant, Scope.GLOBAL)
            general = purposes.PurposeSpec(
                slug="general", basis=Basis.LEGITIMATE_INTEREST, retention_days=365
            )
            purposes.create_purpose(SystemActor(tenant_id=tenant.id), general)
    return tenant


def _establish(tenant: Tenant, scope: Scope) -> None:
    keys.create(tenant.id, *(use.id(tenant.id) for use in keys.TenantKey))
    tenant.save(force_insert=True)
    owners.create(scope, tenant.id)
    PolicyVersion.objects.create(number=1, rules=asdict(Rules()), activated_at=tenant.created_at)
    record(SystemActor(tenant_id=tenant.id), Action.TENANT_CREATED, tenant)


def tenant_of(actor: Actor) -> Tenant:
    return tenant_by_id(actor.tenant_id)


def all_tenants() -> QuerySet[Tenant]:
    return Tenant.objects.all()


def tenant_by_id(tenant_id: uuid.UUID) -> Tenant:
    return Tenant.objects.get(id=tenant_id)


@action(Permission.SETUP_WRITE)
def update_tenant(actor: Actor, name: str | None = None, self_approval: bool | None = None) -> Tenant:
    if name is not None:
        rename_tenant(actor, name)
    if self_approval is not None:
        set_self_approval(actor, self_approval)
    return tenant_of(actor)


@action(Permission.SETUP_WRITE)
def rename_tenant(actor: Actor, name: str) -> Tenant:
    tenant = lock_setup()
    if (name := name_for(tenant.slug, name)) != tenant.name:
        tenant.name = name
        tenant.save(update_fields=["name"])
        record(actor, Action.TENANT_UPDATED, tenant)
    return tenant


@action(Permission.SETUP_WRITE)
def set_self_approval(actor: Actor, enabled: bool) -> Tenant:
    tenant = lock_setup()
    if enabled == tenant.self_approval:
        return tenant
    if enabled and admins().count() > 1:
        raise Conflict(
            _("Self-approval is only for an organisation with one admin. Ask another admin to review."),
            code="several_admins",
        )
    tenant.self_approval = enabled
    tenant.save(update_fields=["self_approval"])
    record(actor, Action.SELF_APPROVAL_SET, tenant, enabled=enabled)
    return tenant


def admins() -> QuerySet[Staff]:
    return Staff.objects.filter(removed_at=None, roles__contains=[Role.ADMIN])


def with_slug(slug: str) -> Tenant | None:
    return Tenant.objects.filter(slug=slug).first() if slug.isascii() and slug.isprintable() else None
