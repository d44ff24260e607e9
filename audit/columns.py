"""Lets a model say what each of its columns holds. `workflows.inventory` collects the answers.

    name = Column.SETUP(models.CharField())
    asked_id = person_id(models.UUIDField(null=True))

The note is kept on the field object and is no argument of it, so changing one needs no migration.
"""

from enum import Enum, auto
from typing import Any, TypeVar

from django.db.models import Field

F = TypeVar("F", bound="Field[Any, Any]")


class Column(Enum):
    CONTENT = auto()  # encrypted under its owner's key; exported, and erased with them
    UPLOAD = auto()  # many people's content, until its import ends; an erasure rewrites it under a new key
    DIGEST = auto()  # keyed from content; useless once the key is gone
    RECORD = auto()  # encrypted under the tenant's key; outlives an erasure, with a retention of its own
    EVIDENCE = auto()  # ids, codes, numbers and times
    SETUP = auto()  # what admins name things, and staff's own accounts: never about the people remembered
    CREDENTIAL = auto()  # hashed or wrapped secrets

    def __call__(self, field: F) -> F:
        vars(field)["column_class"] = self
        return field


def person_id(field: F, *, follows_merge: bool = True) -> F:
    """Class a column as evidence that can hold the id of a person remembered, or a list of such ids.

    When that person is merged into another, the id is replaced, unless the column records what was.
    """
    vars(field)["follows_merge"] = follows_merge
    return Column.EVIDENCE(field)
