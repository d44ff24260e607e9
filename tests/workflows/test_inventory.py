from uuid import uuid4

import pytest
from django.contrib.postgres.fields import ArrayField
from django.db import connection, models

from audit.columns import Column
from governance.fields import EncryptedField, records_key
from governance.models import Subject, User
from governance.tenancy import in_tenant
from governance.vault.router import OWNER
from memsteward.operations.drill import planting
from memsteward.operations.drill.company import Company
from workflows import inventory

FIELDS = [field for table in inventory.tables() for field in table.model._meta.concrete_fields]


def test_every_column_is_classed():
    assert [str(field) for field in FIELDS if inventory.class_of(field) is None] == []


@pytest.mark.parametrize(
    "field",
    [
        models.CharField(),
        models.TextField(),
        models.SlugField(),
        models.EmailField(),
        models.GenericIPAddressField(),
        models.JSONField(),
        models.BinaryField(),
        models.UUIDField(),
        ArrayField(models.CharField()),
        ArrayField(models.UUIDField()),
    ],
    ids=lambda field: type(field).__name__,
)
def test_a_column_whose_type_proves_nothing_has_no_class_until_it_is_given_one(field):
    field.name, field.model = "new", User
    assert inventory.class_of(field) is None
    assert inventory.class_of(Column.SETUP(field)) is Column.SETUP


def test_no_table_is_without_a_model(database):
    modelled = {table.model._meta.db_table for table in inventory.tables()}
    assert set(connection.introspection.table_names()) - modelled == {"django_migrations", "throttle_cache"}


def test_content_and_records_are_encrypted_each_under_the_right_key():
    for field in FIELDS:
        holds = inventory.class_of(field)
        is_secret = holds in {Column.CONTENT, Column.UPLOAD, Column.RECORD}
        assert isinstance(field, EncryptedField) == is_secret, field
        assert (getattr(field, "key", None) is records_key) == (holds is Column.RECORD), field


def test_content_can_be_traced_to_its_person():
    assert [table.label for table in inventory.tables() if table.content and not table.person] == []
    for table in inventory.tables():
        if table.person:
            assert table.model._base_manager.filter(**{table.person: uuid4()}).query.where


def test_a_column_that_is_named_for_a_person_is_marked_as_holding_their_id():
    marked = {field for table in inventory.tables() for field in table.person_ids}
    named = {field for field in FIELDS if field.attname.endswith(("subject_id", "subject_ids"))}
    assert named - marked == set()


def columns_holding(person_id):
    """Look in every column of ids, whatever the inventory says of it."""
    found = set()
    for field in FIELDS:
        stored = getattr(field, "target_field", field)
        if isinstance(getattr(stored, "base_field", stored), models.UUIDField):
            rows = field.model._base_manager.all()
            rows = rows.using(OWNER) if rows.db == "default" else rows
            wanted = ("__contains", [person_id]) if isinstance(field, ArrayField) else ("", person_id)
            if rows.filter(**{field.attname + wanted[0]: wanted[1]}).exists():
                found.add(field)
    return found


def test_a_persons_id_is_stored_only_in_marked_columns_and_a_merge_replaces_it_where_they_say(database):
    company, person = Company(), planting.Person()
    planting.plant(company, person)
    with in_tenant(company.system.tenant_id):
        person_id = Subject.objects.get().id

    holding = columns_holding(person_id)
    assert holding - {field for table in inventory.tables() for field in table.person_ids} == set()
    assert {"memories.Version.worked_for_id", "governance.Hold.subject_ids"} <= set(map(str, holding))

    company.remember("bob", "Likes jazz")
    company.officer.post("/subjects/merge", subject=person.marker, into="bob")
    left = columns_holding(person_id)
    assert [field for field in left if inventory.follows_merge(field)] == []
    assert "audit.Event.subject_id" in set(map(str, left))
