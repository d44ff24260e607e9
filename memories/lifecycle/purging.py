"""Removes the versions of memories that have ended, a bounded number at a time."""

from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from audit.vocabulary import Action
from governance import jobs
from governance.actors import SystemActor
from governance.events import NewEvent, record_all
from governance.models import Review
from governance.people import owners
from memories.models import Memory, Version
from memories.versions import held

BATCH = 200


def ended_with_text() -> QuerySet[Memory]:
    return Memory.objects.filter(head=None, purged_at=None)


def unpurged() -> QuerySet[Memory]:
    """Return the ended memories whose text has to go. What a hold keeps joins them on its release."""
    return ended_with_text().filter(~held.covered())


def purge_batch(actor: SystemActor, ended: QuerySet[Memory]) -> jobs.Progress:
    owner_id = ended.values_list("owner_id", flat=True).order_by("owner_id").first()
    if owner_id is None:
        return jobs.Progress("purging")
    owners.lock(owner_id)
    ended = ended.filter(~held.covered())  # a hold may have come while this waited for the lock
    memory_ids = list(ended.filter(owner_id=owner_id).values_list("id", flat=True)[:BATCH])
    doomed = Version.objects.filter(memory_id__in=memory_ids).values("id")[:BATCH]
    Version.objects.filter(id__in=doomed).delete()

    left = Version.objects.filter(memory=OuterRef("id"))
    emptied = list(Memory.objects.filter(~Exists(left), id__in=memory_ids))
    emptied_ids = [memory.id for memory in emptied]
    Memory.objects.filter(id__in=emptied_ids).update(purged_at=timezone.now())
    # A digest would let whoever holds the key confirm a guess at the text.
    Review.objects.filter(target_id__in=emptied_ids).update(digest="")
    record_all(
        actor,
        (
            NewEvent(Action.MEMORY_PURGED, each, each.subject_id, details=each.event_details)
            for each in emptied
        ),
    )
    return jobs.Progress("purging", len(emptied), ended.count())
