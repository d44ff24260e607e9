"""What every stored column holds, so that export, erasure and merging cannot overlook one.

A model classes its columns with `audit.columns`, except where the field's type proves the class. Text, JSON,
bytes and plain ids prove nothing, and a test fails until they are classed.
"""

from dataclasses import dataclass
from functools import cache
from typing import Any

from django.apps import apps
from django.db import models

from audit.columns import Column
from governance.fields import EncryptedField, records_key
from governance.models import Owner, Subject

Field = models.Field[Any, Any]

_PEOPLE = Subject, Owner  # a person's row as an owner has their id
_PLAINLY_EVIDENCE = models.BooleanField, models.DateField, models.FloatField, models.IntegerField
# Django and django-allauth define these fields, so no model of ours can class them.
_THIRD_PARTY: dict[str, dict[str, Column]] = {
    "account.EmailAddress": {"email": Column.SETUP},
    "account.EmailConfirmation": {"key": Column.CREDENTIAL},
    "auth.Group": {"name": Column.SETUP},
    "auth.Permission": {"name": Column.EVIDENCE, "codename": Column.EVIDENCE},
    "contenttypes.ContentType": {"app_label": Column.EVIDENCE, "model": Column.EVIDENCE},
    "governance.User": {"password": Column.CREDENTIAL},
    "mfa.Authenticator": {"data": Column.CREDENTIAL},
    "sessions.Session": {"session_key": Column.CREDENTIAL, "session_data": Column.CREDENTIAL},
    # These three stay empty: providers come from the operator's file, and staff keep their own identity.
    "socialaccount.SocialAccount": {
        "provider": Column.EVIDENCE,
        "uid": Column.SETUP,
        "extra_data": Column.SETUP,
    },
    "socialaccount.SocialApp": {
        **dict.fromkeys(["provider", "provider_id", "name", "client_id", "settings"], Column.SETUP),
        **dict.fromkeys(["secret", "key"], Column.CREDENTIAL),
    },
    "socialaccount.SocialToken": {"token": Column.CREDENTIAL, "token_secret": Column.CREDENTIAL},
}


@dataclass(frozen=True)
class Table:
    model: type[models.Model]

    @property
    def label(self) -> str:
        return self.model._meta.label

    @property
    def person(self) -> str | None:
        """The look-up from a row to the id of the person with whom it is erased, if there is one.

        A foreign key that cascades from the person gives it. Any other model says it in `erased_with`.
        """
        cascading = (
            key.attname
            for key in self.person_ids
            if isinstance(key, models.ForeignKey) and key.remote_field.on_delete is models.CASCADE
        )
        return getattr(self.model, "erased_with", next(cascading, None))

    @property
    def person_ids(self) -> list[Field]:
        """The columns that can hold the id of a person remembered."""
        return [field for field in self.model._meta.concrete_fields if _holds_a_person_id(field)]

    @property
    def content(self) -> list[Field]:
        return self.columns(Column.CONTENT)

    def columns(self, wanted: Column | None) -> list[Field]:
        return [field for field in self.model._meta.concrete_fields if class_of(field) is wanted]


@cache
def tables() -> list[Table]:
    return sorted(map(Table, apps.get_models(include_auto_created=True)), key=lambda table: table.label)


def class_of(field: Field) -> Column | None:
    """Return None for a column that no one has classed."""
    declared: Column | None = getattr(field, "column_class", None)
    if declared := declared or _THIRD_PARTY.get(field.model._meta.label, {}).get(field.name):
        return declared
    if isinstance(field, EncryptedField):
        return Column.RECORD if field.key is records_key else Column.CONTENT
    item = getattr(field, "base_field", field)
    is_evidence = item.is_relation or item.choices or isinstance(item, _PLAINLY_EVIDENCE)
    return Column.EVIDENCE if is_evidence else None


def follows_merge(field: Field) -> bool:
    """Return whether merging two people replaces the one's id in this column with the other's."""
    return field.related_model in _PEOPLE or getattr(field, "follows_merge", False)


def _holds_a_person_id(field: Field) -> bool:
    refers_to = field.model if field.primary_key else field.related_model
    return refers_to in _PEOPLE or hasattr(field, "follows_merge")
