from uuid import uuid4

from django.apps import apps
from django.db import connection

from governance.fields import EncryptedField, records_key
from workflows.inventory import TABLES, Holds

MODELS = apps.get_models(include_auto_created=True)


def test_every_column_is_classed_exactly_once():
    stored = {
        model._meta.label: sorted(field.name for field in model._meta.concrete_fields) for model in MODELS
    }
    assert {label: sorted(name for name, _ in table.columns()) for label, table in TABLES.items()} == stored


def test_no_table_is_without_a_model(database):
    unmodelled = set(connection.introspection.table_names()) - {model._meta.db_table for model in MODELS}
    assert unmodelled == {"django_migrations", "throttle_cache"}


def test_content_and_records_are_encrypted_each_under_the_right_key():
    for label, table in TABLES.items():
        for name, holds in table.columns():
            field = next(model for model in MODELS if model._meta.label == label)._meta.get_field(name)
            assert isinstance(field, EncryptedField) == (
                holds in {Holds.CONTENT, Holds.UPLOAD, Holds.RECORD}
            ), field
            assert (getattr(field, "key", None) is records_key) == (holds is Holds.RECORD), field


def test_content_can_be_traced_to_its_person():
    assert [label for label, table in TABLES.items() if table.content and not table.person] == []
    for label, table in TABLES.items():
        if table.person:
            assert apps.get_model(label)._base_manager.filter(**{table.person: uuid4()}).query.where
