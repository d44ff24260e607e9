"""Removes the sessions that have expired. Readers compare the clock themselves, and do not wait for this."""

from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from audit.vocabulary import Action
from governance import jobs
from governance.actors import SystemActor
from governance.events import NewEvent, record_all
from governance.models import Job
from governance.people import owners
from memories.lifecycle import retractions
from memories.models import Tombstone
from workflows.models.sessions import Session, SessionValue, Turn
from workflows.state import custody
from workflows.state.sessions import access, queries

_BATCH = 20


def anything_due() -> bool:
    return any(rows.exists() for rows in (due(), *_removed_parts()))


@jobs.job_kind("sessions.expire", _("Remove expired sessions"))
def remove_expired(actor: SystemActor, job: Job) -> jobs.Progress:
    for rows in (due(), *_removed_parts()):
        if subject_id := rows.values_list("subject_id", flat=True).order_by("subject_id").first():
            break
    else:
        return jobs.Progress("removing")
    owners.lock(subject_id)
    sessions = list(due().filter(subject_id=subject_id)[:_BATCH])
    record_all(actor, (NewEvent(Action.SESSION_EXPIRED, each, subject_id) for each in sessions))
    Session.objects.filter(id__in=[each.id for each in sessions]).delete()
    for parts in _removed_parts():
        parts.filter(subject_id=subject_id).delete()
    return jobs.Progress("removing", len(sessions), sum(r.count() for r in (due(), *_removed_parts())))


def remove_leftovers() -> None:
    """Remove what was kept only for the sake of a chat: fingerprints of deletions, and held queries."""
    earlier = Session.objects.filter(subject_id=OuterRef("owner_id"), created_at__lt=OuterRef("created_at"))
    old = Tombstone.objects.filter(
        fingerprint__isnull=False, created_at__lte=timezone.now() - retractions.FINGERPRINT_LIFE
    )
    old.exclude(Exists(earlier.exclude(access.expired()))).update(fingerprint=None)
    queries.remove_released()


def expired() -> QuerySet[Session]:
    return Session.objects.filter(access.expired())


def due() -> QuerySet[Session]:
    return expired().exclude(custody.spared())


def _removed_parts() -> tuple[QuerySet[Turn], QuerySet[SessionValue]]:
    spared = custody.spared()
    return (
        Turn.objects.filter(removed_at__isnull=False).exclude(spared),
        SessionValue.objects.filter(removed_at__isnull=False).exclude(spared),
    )
