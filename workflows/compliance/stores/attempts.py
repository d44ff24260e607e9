"""One try at an errand: copy a person's items, or count them, delete them and look again."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from django.utils.translation import gettext as _

from governance.actors import SystemActor
from governance.outbound import Unreachable
from governance.people import holds
from workflows.compliance.stores import settling, sorting
from workflows.compliance.stores.misfiled import MisfiledItems
from workflows.compliance.stores.sorting import Listed, Sorted
from workflows.exchange.connections import health
from workflows.models.connections import Connection, Errand
from workflows.models.stores import CannotAsk, Held, Item, Limit, NeedsStaff, Store
from workflows.people import index

Result, Decision = Errand.Result, Errand.Decision

_ONLY_OF_DELETED = {Limit.OTHER_KEY, Limit.KEPT_90_DAYS}


@dataclass(frozen=True, repr=False)
class Attempt:
    result: Errand.Result
    problem: str = ""
    seen: Sorted | None = None
    found: int | None = None
    decision: str = ""  # that still stands
    items: Sequence[Item] = ()  # for the package
    limits: Sequence[str] = ()
    finds_people: bool = False
    is_fault: bool = False  # the problem is the connection's, and not only this person's


def attempt(actor: SystemActor, errand: Errand) -> Attempt:
    request, ids = errand.request, settling.ids_for(errand)
    if not request.is_erasure and not (request.is_open and ids):
        return Attempt(Result.DROPPED)
    if not ids:
        return Attempt(Result.UNREACHABLE)  # settled in the journal, whose replay is on its way
    if request.is_erasure and request.subject_id and holds.is_held(request.subject_id):
        return Attempt(Result.HELD)
    if errand.kind == Errand.MISFILED and index.is_far_behind():
        return Attempt(
            Result.UNREACHABLE, _("Memories are still being indexed, so these cannot be found yet.")
        )
    if (store := _store(actor, errand)) is None:
        return Attempt(Result.FOR_STAFF)
    try:
        return _carry_out(actor, errand, store, ids)
    except Held:
        return Attempt(Result.HELD)
    except (CannotAsk, NeedsStaff) as error:
        return Attempt(Result.FOR_STAFF, str(error))
    except health.WrongSettings as error:
        return Attempt(Result.UNVERIFIED, str(error), is_fault=True)
    except Unreachable as error:
        return Attempt(Result.UNREACHABLE, str(error), is_fault=True)


def _store(actor: SystemActor, errand: Errand) -> Store | None:
    if errand.kind == Errand.MISFILED:
        return MisfiledItems(actor, errand.request.subject_id)
    return errand.connection.store if errand.connection else None


def _carry_out(actor: SystemActor, errand: Errand, store: Store, ids: Sequence[str]) -> Attempt:
    seen = sorting.look(actor, errand, store, ids)
    search = _search(actor, errand.connection, store)
    limits = [*store.limits(), *store.limits_for(seen.ids)]
    if len(seen.ids) < len(ids):
        limits.append(Limit.IDS_LEFT_OUT)
    so_far = Attempt(
        Result.PENDING,
        seen=seen,
        found=max(errand.found or 0, len(seen.due)),
        decision=sorting.decision_on(errand, seen),
        finds_people=search.finds_people or not seen.is_empty,
    )
    # An earlier count is no proof, since the settings may have changed. Settings that were proven are.
    if not so_far.finds_people and not (errand.found and errand.connection and errand.connection.proven_at):
        empty = _("No search with these settings has ever found anyone, so finding nothing shows nothing.")
        unverified = replace(so_far, result=Result.UNVERIFIED, found=errand.found)
        return replace(unverified, problem=search.fault or empty, is_fault=bool(search.fault))
    done = _erase(actor, errand, store, so_far, seen) if errand.request.is_erasure else _copy(so_far, seen)
    if done.result not in settling.SETTLING:
        return done
    if message := store.out_of_reach(seen.ids):
        return replace(done, result=Result.FOR_STAFF, problem=message)
    deleted = done.result in {Result.ERASED, Result.UNLISTED} and done.found
    return replace(done, limits=[each for each in limits if deleted or each not in _ONLY_OF_DELETED])


def _search(actor: SystemActor, connection: Connection | None, store: Store) -> health.Search:
    if connection is None:
        return health.Search((), True)
    search = health.try_search(actor, connection, store)
    if search.finds_people and connection.test_failed and connection.proven_at is None:
        # The test may have known more than this, such as the id of someone who is in the store.
        return health.Search((), False, _("Its last test failed. Test it again."))
    return search


def _copy(so_far: Attempt, seen: Sorted) -> Attempt:
    if seen.doubtful and not so_far.decision:
        return replace(so_far, result=Result.UNDECIDED)
    items = [item for _person, item in _covered(so_far, seen)]
    result = Result.COPIED if items else Result.LEFT if seen.doubtful else Result.NOTHING
    return replace(so_far, result=result, found=len(items), items=items)


def _erase(actor: SystemActor, errand: Errand, store: Store, so_far: Attempt, seen: Sorted) -> Attempt:
    if so_far.found != errand.found:
        # Committed before anything is deleted, so that a crash cannot turn "erased" into "nothing found".
        return so_far
    is_undecided = bool(seen.doubtful) and not so_far.decision
    if is_undecided and any(item.subject is None and item.shared for _person, item in seen.doubtful):
        return replace(so_far, result=Result.UNDECIDED)  # they are found only through the person's own items
    try:
        _delete(store, seen, _covered(so_far, seen))
    except NeedsStaff:
        if not is_undecided:
            raise
    if is_undecided:
        return replace(so_far, result=Result.UNDECIDED)
    after = sorting.look(actor, errand, store, seen.ids)
    if _covered(so_far, after) or (after.doubtful and not so_far.decision):
        return replace(so_far, result=Result.REMAINING)
    found = (errand.found or 0) + (errand.doubtful if so_far.decision == Decision.INCLUDE else 0)
    if not found and not after.is_empty:
        result = Result.LEFT
    elif errand.connection and errand.connection.of_kind.keeps_history:
        result = Result.UNLISTED
    else:
        result = Result.ERASED if found else Result.NOTHING
    return replace(so_far, result=result, found=found, seen=after)


def _covered(so_far: Attempt, seen: Sorted) -> list[Listed]:
    return [*seen.due, *(seen.doubtful if so_far.decision == Decision.INCLUDE else ())]


def _delete(store: Store, seen: Sorted, doomed: Sequence[Listed]) -> None:
    """If anything is to stay, items are deleted one by one. Otherwise the store drops the whole person."""
    spares_some = len(doomed) < len(seen.due) + len(seen.newer) + len(seen.doubtful)
    for person in seen.ids:
        theirs = [item for under, item in doomed if under == person]
        if singly := [item for item in theirs if spares_some or (item.shared and item.subject is None)]:
            store.delete_items(person, singly)
        if not spares_some:
            store.delete(person)
