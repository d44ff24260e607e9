"""What a kind of store has to provide: pages of items, and deletion by person."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Protocol

from django_stubs_ext import StrOrPromise

from governance.outbound import Unreachable

PAGE_SIZE = 100

Settings = Mapping[str, str]
Cursor = Any  # JSON that only its store understands; None is the start


class Missing(Unreachable):
    """The store answered, and has no such table, collection or namespace."""


@dataclass(frozen=True, repr=False)
class Item:
    id: str
    subject: str | None
    text: str
    changed_at: datetime | None = None
    details: dict[str, Any] = field(default_factory=dict)  # all that the store has, but for vectors


@dataclass(frozen=True)
class Page:
    items: Sequence[Item]
    next: Cursor = None  # None at the end. A page can be empty before that


class Store(Protocol):
    """Both calls raise `Unreachable`, with a message that quotes nothing from the other side."""

    def page(self, cursor: Cursor, subject: str | None) -> Page:
        """Return one person's items, or everyone's. It changes nothing."""

    def delete(self, subject: str) -> None:
        """Ask for all of the person's items to go. Whether they went is for `page` to say."""


@dataclass(frozen=True)
class Setting:
    name: str
    label: StrOrPromise
    help: StrOrPromise = ""
    default: str = ""
    required: bool = True
    secret: bool = False  # never shown again, and never sent to another address than it was entered for
    is_address: bool = False
    choices: Sequence[str] = ()
    check: Callable[[str], object] | None = None  # raises `Invalid`


@dataclass(frozen=True)
class Kind:
    name: str
    label: StrOrPromise
    about: StrOrPromise
    settings: Sequence[Setting]
    store: Callable[[Settings], Store] | None  # None where staff do the work
    lists_everyone: bool = True  # so it can be scanned and imported
    keeps_history: bool = False  # so what it no longer lists may not be gone

    @property
    def is_manual(self) -> bool:
        return self.store is None
