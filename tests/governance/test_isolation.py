import uuid
from itertools import count

import pytest
from django.apps import apps
from django.db import ProgrammingError, connection, connections
from django.utils import timezone

from governance.fields import Ciphertext, EncryptedField
from governance.models import McpClient, Subject, Team, Tenant
from governance.tenancy import INSTALLATION_ID, NoTenant, in_tenant
from workflows.models.people import MatchKey

# Read to learn which tenant to enter. Once one has been entered, they are confined like the rest.
READ_BEFORE_ENTRY = {
    "governance_agent",
    "governance_apikey",
    "governance_authorisation",
    "governance_invitation",
    "governance_job",
    "governance_mcpaccess",
    "governance_portallink",
    "governance_staff",
    "audit_pendingevent",
    "workflows_round",
}
WITHOUT_A_TENANT = {
    "governance_accountlink",
    "governance_heartbeat",
    "governance_appliedentry",
    "governance_mcpclient",
    "governance_tenant",
    "governance_user",
    "account_emailaddress",
    "account_emailconfirmation",
    "auth_group",
    "auth_group_permissions",
    "auth_permission",
    "django_content_type",
    "django_migrations",
    "django_session",
    "governance_formsubmission",
    "mfa_authenticator",
    "socialaccount_socialaccount",
    "socialaccount_socialapp",
    "socialaccount_socialtoken",
    "throttle_cache",
}
NUMBERS = count(10**4)


def rows(sql, alias="default"):
    with connections[alias].cursor() as cursor:
        cursor.execute(sql)
        return cursor.fetchall()


def tenants_in(table, alias="default"):
    return {tenant_id for (tenant_id,) in rows(f"SELECT DISTINCT tenant_id FROM {table}", alias)}


def filler(field, tenant_id):
    if field.attname == "tenant_id":
        return tenant_id
    if field.related_model is McpClient:
        return McpClient.objects.create(redirect_uris=[]).pk
    if field.is_relation:
        return any_row(field.related_model, tenant_id).pk
    if isinstance(field, EncryptedField):
        return Ciphertext(b"unreadable")
    kinds = {
        "ArrayField": [],
        "BinaryField": uuid.uuid4().bytes,
        "BooleanField": False,
        "DateField": timezone.now(),
        "DateTimeField": timezone.now(),
        "UUIDField": uuid.uuid4(),
    }
    return kinds.get(field.get_internal_type(), next(NUMBERS))


def any_row(model, tenant_id):
    """Return one of the tenant's rows. Where it has none, the owner's role makes one up."""
    theirs = model._base_manager.using("owner")
    if row := theirs.filter(**{"id" if model is Tenant else "tenant_id": tenant_id}).first():
        return row
    needed = [
        field
        for field in model._meta.concrete_fields
        if field.attname == "tenant_id"
        or isinstance(field, EncryptedField)
        or (model, field.name) == (MatchKey, "subject")  # it needs a person or a version
        or not (field.null or field.has_default() or field.db_returning)
    ]
    return theirs.create(**{field.attname: filler(field, tenant_id) for field in needed})


@pytest.fixture
def tables(acme, globex):
    """Every table with a tenant, each holding rows of both."""
    for model in apps.get_models():
        if model._meta.db_table not in WITHOUT_A_TENANT and model._meta.app_label != "vault":
            for world in (acme, globex):
                any_row(model, world.id)
    names = set(connection.introspection.table_names()) - WITHOUT_A_TENANT
    assert [name for name in names if not {acme.id, globex.id} <= tenants_in(name, "owner")] == []
    return names


def test_raw_sql_as_the_apps_role_sees_no_other_tenant(acme, tables):
    with acme.entered():
        seen = {table: tenants_in(table) for table in tables}
    assert seen.pop("governance_owner") == {acme.id, INSTALLATION_ID}
    assert all(tenant_ids == {acme.id} for tenant_ids in seen.values()), seen


def test_before_a_tenant_is_entered_only_the_listed_tables_show_rows(tables):
    assert {table for table in tables if tenants_in(table) - {INSTALLATION_ID}} == READ_BEFORE_ENTRY


def test_raw_sql_cannot_change_or_add_another_tenants_rows(acme, globex):
    with acme.entered():
        assert rows(f"DELETE FROM governance_teammember WHERE tenant_id = '{globex.id}' RETURNING id") == []
        assert rows("UPDATE governance_owner SET generation = 9 WHERE scope = 'global' RETURNING id") == []
    with pytest.raises(ProgrammingError, match="row-level security"), acme.entered():
        Team.objects.create(tenant_id=globex.id, slug="planted")


def test_the_apps_role_owns_and_bypasses_nothing(database):
    assert rows("SELECT rolsuper, rolbypassrls FROM pg_roles WHERE rolname = current_user") == [
        (False, False)
    ]
    assert rows("SELECT relname FROM pg_class WHERE relowner = current_user::regrole") == []


def test_no_model_with_a_tenant_is_on_the_list_of_tables_without_one():
    for model in apps.get_models():
        if model._meta.db_table in WITHOUT_A_TENANT:
            assert "tenant_id" not in [field.attname for field in model._meta.fields]


def test_forgetting_the_tenant_is_an_error(acme):
    with pytest.raises(NoTenant):
        Subject.objects.count()


def test_leaving_a_nested_tenant_returns_to_the_outer_one(acme, globex):
    with acme.entered():
        with globex.entered():
            assert tenants_in("governance_team") == {globex.id}
        assert tenants_in("governance_team") == {acme.id}
        with pytest.raises(KeyError), in_tenant(uuid.uuid4()):
            raise KeyError
        assert tenants_in("governance_team") == {acme.id}
    assert tenants_in("governance_team") == set()
