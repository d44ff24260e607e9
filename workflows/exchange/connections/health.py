"""Whether a connection's settings do what a privacy request needs.

A filter on the wrong field finds no one, which looks just like a person of whom the store holds nothing. So
the filter is tried on someone who does not exist, and then on someone who does.
"""

import secrets
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from governance.actors import Actor
from governance.models import Subject
from governance.outbound import Unreachable
from memories import namespaces
from workflows.exchange.connections.stores import langgraph, records
from workflows.models.connections import Connection
from workflows.models.stores import CannotAsk, Item, Store
from workflows.people import namespace_order

MAX_PAGES = 1000
_SAMPLED_PAGES = 5
_PEOPLE_TRIED = 5
_ITEMS_COMPARED = 500


class WrongSettings(Unreachable):
    """The store answers, and a search with these settings would find the wrong items."""


@dataclass(frozen=True)
class Trial:
    works: bool
    message: str
    finds_people: bool = False
    people: int = 0  # in the items that were read
    known_people: int = 0  # how many of those are known here
    warnings: Sequence[str] = ()
    misses: bool = False  # the search has been shown not to work


@dataclass(frozen=True, repr=False)
class Search:
    """What trying the filter has shown."""

    sample: Sequence[Item]
    finds_people: bool
    fault: str = ""  # why it does not, unless the store is simply empty


def try_search(actor: Actor, connection: Connection, store: Store, example: str | None = None) -> Search:
    """`example` is someone whom the store is said to hold."""
    if store.page(None, f"memsteward-test-{secrets.token_hex(8)}").items:
        raise WrongSettings(_("It answered with items for a person who does not exist."))
    sample = _sample(store) if connection.of_kind.lists_everyone else []
    require_right_order(actor, connection, sample, example)
    if example:
        found = _finds(store, example)
        return Search(sample, found, "" if found else _("It answered, but has no items under that id."))
    if not connection.of_kind.lists_everyone:
        found = connection.proven_at is not None or any(_finds(store, each) for each in _people_here())
        return Search(sample, found)
    if not sample:
        return Search(sample, connection.proven_at is not None)
    return _tried_on(actor, connection, store, sample)


def trial(actor: Actor, connection: Connection, store: Store, example: str | None = None) -> Trial:
    search = try_search(actor, connection, store, example)
    if search.fault:
        return Trial(False, search.fault, misses=True)
    if search.sample and not any(item.text for item in search.sample):
        message = _("It answered, but no item has any text. Check where the text is.")
        return Trial(False, message, search.finds_people)
    people = {item.subject for item in search.sample if item.subject}
    known = len(namespace_order.people_among(actor, people))
    try:
        deletes = store.try_deleting()
    except Unreachable as error:
        return Trial(False, _("It can be read, but would refuse an erasure. %s") % error, search.finds_people)
    sentences = [
        *_what_was_seen(search, len(people), known),
        _("It allows deletion.") if deletes else _("Only an erasure can show whether it deletes."),
    ]
    return Trial(True, " ".join(sentences), search.finds_people, len(people), known)


def require_right_order(
    actor: Actor, connection: Connection, items: Sequence[Item], example: str | None = None
) -> None:
    store = connection.store
    if not isinstance(store, langgraph.PostgresStore):
        return
    found, at = {tuple(item.details["namespace"]) for item in items}, store.position
    stated = connection.settings["namespace"] != langgraph.USUAL or connection.proven_at is not None
    named = any(each[at : at + 1] == (example,) for each in found)
    doubt = namespaces.doubt_among(
        found, at, namespace_order.known_for(actor, found, at), stated=stated or named
    )
    if doubt is None or doubt.better is None:
        return
    pattern = ".".join([*[langgraph.ANY] * doubt.better, records.PERSON])
    if doubt.fault is namespaces.Fault.UNCLEAR:
        message = _(
            "Either of two labels of its namespaces could be the person. If it is the other one, set the "
            "namespace to %s. If the setting is right, test it with the id of someone who is in the store."
        )
    else:
        message = _(
            "The label in the person’s place names no person, and another does. Set the namespace to %s."
        )
    raise WrongSettings(message % pattern)


def items_of(store: Store, person: str) -> Iterator[Item]:
    cursor: Any = None
    for number in count(1):
        page = store.page(cursor, person)
        if any(item.subject not in {None, person} for item in page.items):
            raise Unreachable(_("It answered with other people’s items, so nothing was copied or deleted."))
        yield from page.items
        if (cursor := page.next) is None:
            return
        if number == MAX_PAGES:
            raise Unreachable(_("It lists over %d pages for this person. See to it by hand.") % MAX_PAGES)


def note_trial(connection: Connection, tried: Trial, limits: Sequence[str]) -> Trial:
    problem = "" if tried.works else tried.message
    _unchanged(connection).update(
        checked_at=timezone.now(), problem=problem, test_failed=not tried.works, limits=list(limits)
    )
    if tried.finds_people:
        note_proof(connection)
    elif tried.misses:
        _unchanged(connection).update(proven_at=None)
    return replace(tried, warnings=Connection(limits=limits).warnings)


def note_proof(connection: Connection) -> None:
    _unchanged(connection).filter(proven_at=None).update(proven_at=timezone.now())


def note_problem(connection: Connection, problem: str) -> None:
    _unchanged(connection).filter(test_failed=False).update(checked_at=timezone.now(), problem=problem)


def note_recovery(connection: Connection, problem: str) -> None:
    """What went wrong has now gone right. That says nothing about any other problem."""
    if problem:
        mended = _unchanged(connection).filter(test_failed=False, problem=problem)
        mended.update(checked_at=timezone.now(), problem="")


def _unchanged(connection: Connection) -> QuerySet[Connection]:
    """What was learned under earlier settings says nothing about the present ones."""
    return Connection.objects.filter(id=connection.id, revision=connection.revision)


def _sample(store: Store) -> list[Item]:
    items: list[Item] = []
    cursor: Any = None
    for _number in range(_SAMPLED_PAGES):
        page = store.page(cursor, None)
        items += page.items
        if (cursor := page.next) is None or any(item.subject for item in items):
            break
    return items


def _tried_on(actor: Actor, connection: Connection, store: Store, sample: Sequence[Item]) -> Search:
    owned = next((item for item in sample if item.subject), None)
    if owned is None or owned.subject is None:
        return Search(
            sample, False, _("It answered, but no item names a person. Check where the person’s id is.")
        )
    if connection.proven_at is None and (better := _likelier_field(actor, connection, sample)):
        message = _(
            "No one in the person’s field is known here, while the field “%s” holds people who are. Change "
            "the setting, or test it with the id of someone who is in the store."
        )
        return Search(sample, False, message % better)
    theirs = enumerate(items_of(store, owned.subject), 1)
    if any(item.id == owned.id or number == _ITEMS_COMPARED for number, item in theirs):
        return Search(sample, True)
    message = _(
        "It lists items that a search for their person misses. Check that the field can be filtered on."
    )
    return Search(sample, False, message)


def _likelier_field(actor: Actor, connection: Connection, sample: Sequence[Item]) -> str | None:
    """A field such as agent_id is filled on every item too."""
    named = {item.subject for item in sample if item.subject}
    if "subject_field" not in connection.settings or namespace_order.people_among(actor, named):
        return None
    fields = [dict(records.scalars(item.details)) for item in sample]
    for name in dict.fromkeys(name for each in fields for name in each):
        values = {each[name] for each in fields if name in each}
        # Small numbers, such as those of rows, are someone's id by chance.
        enough = len(values) / 2 if all(map(str.isdecimal, values)) else 1
        if (
            name != connection.settings.get("id_column")
            and len(namespace_order.people_among(actor, values)) >= enough
        ):
            return name
    return None


def _people_here() -> list[str]:
    """For a store that cannot list its people: the first and the latest of ours may be among them."""
    people = Subject.objects.filter(erased_at=None, restricted_by=[]).order_by("created_at")
    some = [*people[:_PEOPLE_TRIED], *people.reverse()[:_PEOPLE_TRIED]]
    return list(dict.fromkeys(each.external_id for each in some))


def _finds(store: Store, person: str) -> bool:
    with suppress(CannotAsk):
        return next(items_of(store, person), None) is not None
    return False


def _what_was_seen(search: Search, people: int, known: int) -> Iterator[str]:
    if search.sample:
        owned = sum(item.subject is not None for item in search.sample)
        yield ngettext(
            "It answered. %(owned)d of the first %(read)d items names a person.",
            "It answered. %(owned)d of the first %(read)d items name a person.",
            owned,
        ) % {"owned": owned, "read": len(search.sample)}
        yield _("People among them: %(people)d, of whom known here: %(known)d.") % {
            "people": people,
            "known": known,
        }
    else:
        yield _("It answered.") if search.finds_people else _("It answered, with no items.")
    if search.finds_people:
        yield _("A search with these settings has found a person’s items.")
    else:
        yield _("No search has found anyone yet, so a request that finds nothing there waits for an officer.")
