"""Recording what an errand found, whether a job or an officer did the work."""

from collections.abc import Sequence

from django.db.models import QuerySet
from django.utils import timezone

from audit.vocabulary import Action
from governance.actors import Actor
from governance.events import NewEvent, record_all
from governance.models import Owner, Subject
from governance.people import owners
from governance.vault import keys
from workflows.compliance.requests.access import ids_of
from workflows.compliance.stores import pending_ids
from workflows.models.connections import Copy, Errand
from workflows.models.stores import Item

SETTLING = {
    Errand.Result.ERASED,
    Errand.Result.UNLISTED,
    Errand.Result.COPIED,
    Errand.Result.NOTHING,
    Errand.Result.LEFT,
    Errand.Result.DROPPED,
}


def ids_for(errand: Errand) -> list[str]:
    """Return every id under which the store is asked, unless they have been forgotten."""
    try:
        return pending_ids.unpack(errand) if errand.request.is_erasure else ids_of(errand.request)
    except keys.KeyDestroyed:
        return []


def locked(errand: Errand) -> Errand:
    """Read it afresh, under its person's lock and its own. No network call may follow in this transaction."""
    if (subject_id := errand.request.subject_id) and Owner.objects.filter(id=subject_id).exists():
        owners.lock(subject_id)
    return Errand.objects.select_for_update(no_key=True).get(id=errand.id)


def keep_copies(errand: Errand, items: Sequence[Item]) -> None:
    subject_id = errand.request.subject_id
    if subject_id is None:
        keys.create(errand.tenant_id, errand.id)
    elif not Subject.objects.filter(id=subject_id, erased_at=None).exists():
        return
    stored = (
        {
            "id": item.id,
            "text": item.text,
            "changed_at": item.changed_at and item.changed_at.isoformat(),
            "details": item.details,
        }
        for item in items
    )
    Copy.objects.bulk_create((Copy(errand=errand, subject_id=subject_id, item=each) for each in stored), 500)


def settle(actor: Actor, errand: Errand, result: Errand.Result) -> None:
    errand.result, errand.problem, errand.settled_at = result, "", timezone.now()
    errand.save()
    new_event = NewEvent(
        Action.ERRAND_SETTLED,
        errand.request,
        errand.request.subject_id,
        result=result,
        details={"connection_id": errand.connection_id, "kind": errand.kind, "found": errand.found},
    )
    record_all(actor, [new_event])
    if errand.request.is_erasure:
        pending_ids.discard(errand)


def spent_copies() -> QuerySet[Copy]:
    return Copy.objects.filter(errand__request__closed_at__isnull=False)


def drop_spent_copies() -> None:
    """A closed request has its package, or needs none."""
    for errand_id in set(spent_copies().values_list("errand_id", flat=True).distinct()):
        Copy.objects.filter(errand_id=errand_id).delete()
        keys.destroy(errand_id)
