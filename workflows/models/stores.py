"""What a kind of store has to provide: pages of items, and deletion by person."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Protocol

from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from governance.outbound import Unreachable

PAGE_SIZE = 100

Settings = Mapping[str, str]
Cursor = Any  # JSON that only its store understands; None is the start


class Missing(Unreachable):
    """The store answered, and has no such table, collection or namespace."""


class CannotAsk(Unreachable):
    """The store cannot hold an id of this form."""


class NeedsStaff(Unreachable):
    """The store answered, and no call of ours can do what is needed."""


class Held(Exception):
    """A hold here covers some of the items."""


class Limit(TextChoices):
    """What an answer does not cover. Tests, receipts and letters say so."""

    CHECKPOINTS = (
        "checkpoints",
        _(
            "Its database also has LangGraph’s checkpoint tables, which hold whole conversations. "
            "They are neither searched nor erased."
        ),
    )
    AGENT_MEMORIES = (
        "agent_memories",
        _("What it keeps under an agent alone, outside the person’s runs, is not searched."),
    )
    IDS_LEFT_OUT = (
        "ids_left_out",
        _("Some of the person’s ids have a form that it cannot hold, and were not asked."),
    )
    KEPT_90_DAYS = (
        "kept_90_days",
        _("Pinecone says that it keeps deleted data, out of reach, for up to 90 days."),
    )
    NOT_INDEXED = (
        "not_indexed",
        _("Only the first of the fields that can name a person was searched: another has no index."),
    )
    OTHER_KEY = (
        "other_key",
        _("They were not under the person’s own key, so they are readable in backups until those expire."),
    )
    OTHER_NAMESPACES = (
        "other_namespaces",
        _(
            "It also has items under the person’s id in namespaces that the connection is set to leave "
            "alone. They are neither copied nor erased."
        ),
    )


@dataclass(frozen=True, repr=False)
class Item:
    id: str
    subject: str | None
    text: str
    changed_at: datetime | None = None
    details: dict[str, Any] = field(default_factory=dict)  # all that the store has, but for vectors
    created_at: datetime | None = None
    has_zone: bool = True  # whether its times say which zone they are in
    shared: bool = False  # it may be someone else's too, or instead
    version: str = ""  # tells it from others with its id, and from what it later becomes


@dataclass(frozen=True)
class Page:
    items: Sequence[Item]
    next: Cursor = None  # None at the end. A page can be empty before that


class Store(Protocol):
    """Every call raises `Unreachable`, with a message that quotes nothing from the other side."""

    def page(self, cursor: Cursor, subject: str | None) -> Page:
        """Return one person's items, or everyone's. It changes nothing."""

    def delete(self, subject: str) -> None:
        """Ask for all of the person's items to go. Whether they went is for `page` to say."""

    def delete_items(self, subject: str, items: Sequence[Item]) -> None:
        """Ask for only these to go, of what `page` gave for the person."""

    def try_deleting(self) -> bool:
        """Raise if it would refuse a deletion. Return False if there is no harmless way to ask."""
        return False

    def limits(self) -> list[Limit]:
        return []

    def limits_for(self, ids: Sequence[str]) -> list[Limit]:
        """Name the limits that hold for this person only."""
        return []

    def out_of_reach(self, ids: Sequence[str]) -> str:
        """Tell staff of items that may be the person's, and that a search under these ids misses."""
        return ""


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


KINDS: dict[str, Kind] = {}  # by name; `exchange.connections.stores` fills it
