"""Sorts what a store lists for a person into what the request covers, what it does not, and what is unclear.

An erasure covers what was there when it began. If a hold or an outage delays it, the person may come back
in the meantime, and what they have added since is not to be taken.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from django.utils import timezone

from governance.actors import Actor
from governance.people import subjects
from workflows.exchange.connections import health
from workflows.models.connections import Errand
from workflows.models.erasure import Erasure
from workflows.models.stores import CannotAsk, Item, Store

PROMPT = timedelta(hours=1)  # within this, and with no sign of a return, an undated item counts as old
_CLOCK_SKEW = timedelta(minutes=5)
_ANY_ZONE = timedelta(hours=38)  # a time without a zone, or a date alone, can be out by this much

Listed = tuple[str, Item]  # with the id under which it was found


@dataclass(frozen=True, repr=False)
class Sorted:
    ids: list[str]  # those that the store could be asked for
    is_late: bool = False
    due: list[Listed] = field(default_factory=list)
    newer: list[Listed] = field(default_factory=list)
    doubtful: list[Listed] = field(default_factory=list)

    @property
    def is_empty(self) -> bool:
        return not (self.due or self.newer or self.doubtful)


def look(actor: Actor, errand: Errand, store: Store, ids: Sequence[str]) -> Sorted:
    asked, listed = _under_every_id(store, ids)
    if not errand.request.is_erasure:
        own, shared = ([each for each in listed if each[1].shared is wanted] for wanted in (False, True))
        return Sorted(asked, due=own, doubtful=shared)
    began = began_at(errand)
    has_grown = 0 < (errand.found or 0) + errand.newer + errand.doubtful < len(listed)
    has_returned = _has_returned(actor, errand, ids)
    is_late = has_grown or timezone.now() - began > PROMPT or has_returned
    sorted_out = Sorted(asked, is_late)
    for each in listed:
        is_new = _is_newer(each[1], began, is_late=is_late, has_returned=has_returned)
        unclear = is_new is None or each[1].shared
        (sorted_out.newer if is_new else sorted_out.doubtful if unclear else sorted_out.due).append(each)
    return sorted_out


def decision_on(errand: Errand, found: Sorted) -> str:
    """Return the officer's decision, unless it was to delete and more may have been added since."""
    if errand.decision != Errand.Decision.INCLUDE or errand.decided_at is None:
        return errand.decision
    has_lapsed = errand.request.is_erasure and timezone.now() - errand.decided_at > PROMPT
    return "" if found.doubtful and (has_lapsed or len(found.doubtful) > errand.doubtful) else errand.decision


def _under_every_id(store: Store, ids: Sequence[str]) -> tuple[list[str], list[Listed]]:
    """A store that ignores case gives the same items under two spellings."""
    asked: list[str] = []
    listed: list[Listed] = []
    for person in ids:
        seen = {(item.id, item.version, item.text) for _person, item in listed}
        try:
            theirs = list(health.items_of(store, person))
        except CannotAsk:
            if not asked and person == ids[-1]:
                raise
            continue
        asked.append(person)
        listed += [(person, item) for item in theirs if (item.id, item.version, item.text) not in seen]
    return asked, listed


def _is_newer(item: Item, began: datetime, *, is_late: bool, has_returned: bool) -> bool | None:
    """Return None where the store's times cannot tell."""
    changed_at = item.changed_at
    margin = timedelta() if item.has_zone else _ANY_ZONE
    if (
        changed_at is None
        or changed_at > timezone.now() + _CLOCK_SKEW + margin
        or abs(changed_at - began) < margin
    ):
        return None if is_late else False
    if changed_at <= began:
        return False
    if item.created_at is None:
        return has_returned or None  # a job that touches every row would make old ones look new
    # An old item that has been changed since holds some of both.
    return None if item.created_at <= began + margin else True


def began_at(errand: Errand) -> datetime:
    erasure = Erasure.objects.filter(id=errand.request_id).values_list("created_at", flat=True)
    return erasure.first() or errand.created_at


def _has_returned(actor: Actor, errand: Errand, ids: Sequence[str]) -> bool:
    return any(each.id != errand.request.subject_id for each in subjects.find_all(actor, ids).values())
