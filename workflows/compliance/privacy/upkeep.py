"""What the desk does as time passes."""

from dateutil.relativedelta import relativedelta
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from audit.vocabulary import Action
from governance import jobs
from governance.actors import SystemActor
from governance.events import record
from governance.journal import records
from governance.models import Job, Subject
from governance.people import holds
from workflows.compliance.privacy import approval
from workflows.compliance.privacy.packages import storage
from workflows.compliance.requests import matching, restriction, settings
from workflows.compliance.requests.access import locked
from workflows.models.privacy import PrivacyRequest

BATCH = 200


def anything_due() -> bool:
    others = restriction.due_to_lift(), old_records(), storage.expired(), storage.behind()
    due = _erasures().values("id").union(*(each.values("id") for each in others), all=True)
    return due.exists() or bool(storage.misquoting()) or matching.ready_to_go_on().exists()


@jobs.job_kind("requests.upkeep", _("Start due erasures and tidy the register"), is_urgent=True)
def keep_up(actor: SystemActor, job: Job) -> jobs.Progress:
    """Do the upkeep that is due. A batch takes one person, whose state is read again under their lock."""
    if ready := _erasures().order_by("runs_at").first() or matching.ready_to_go_on().first():
        ready = locked(ready.id)
        if ready.runs_at or ready.awaits_match:
            approval.go_on(actor, ready)
    elif restricting := restriction.due_to_lift().first():
        restricting = locked(restricting.id)
        if restriction.due_to_lift().filter(id=restricting.id).exists():
            restriction.lift(actor, restricting)
    elif package := storage.expired().first():
        storage.expire(actor, package)
    elif package := storage.behind().first() or storage.misquoting():
        storage.empty(package)
    elif old := list(old_records().values_list("id", flat=True)[:BATCH]):
        PrivacyRequest.objects.filter(id__in=old).delete()
        records.keep(PrivacyRequest, old)
        record(actor, Action.REGISTER_PURGED, count=len(old))
    return jobs.Progress("tidying", 1, int(anything_due()))


def _erasures() -> QuerySet[PrivacyRequest]:
    return PrivacyRequest.objects.filter(PrivacyRequest.OPEN, runs_at__lte=timezone.now(), awaits_match=False)


def expired_records() -> QuerySet[PrivacyRequest]:
    """A restriction counts its months from when it was lifted."""
    cutoff = timezone.now() - relativedelta(months=settings.current().record_months)
    return PrivacyRequest.objects.filter(closed_at__lte=cutoff).exclude(lifted_at__gt=cutoff)


def old_records() -> QuerySet[PrivacyRequest]:
    """Return the expired records of the people who are neither restricted nor held."""
    restricted = Subject.objects.filter(id=OuterRef("subject_id")).exclude(restricted_by=[])
    return expired_records().filter(~Exists(restricted)).exclude(subject_id__in=holds.held_subject_ids())
