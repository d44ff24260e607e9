"""Removes the files that no one has gone on with, and in time the lists of refused rows."""

from datetime import timedelta

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from governance import jobs
from governance.actors import SystemActor
from governance.models import Job
from workflows.exchange.imports import running
from workflows.models.imports import Import, ImportRefusal

IDLE_LIMIT = timedelta(days=1)
REFUSALS_KEPT = timedelta(days=90)


def due() -> QuerySet[Import]:
    now = timezone.now()
    idle = Import.OPEN & Q(updated_at__lte=now - IDLE_LIMIT)
    lists_refusals = Exists(ImportRefusal.objects.filter(upload=OuterRef("id")))
    return Import.objects.filter(idle | Q(lists_refusals, ended_at__lte=now - REFUSALS_KEPT))


@jobs.job_kind("imports.tidy", _("Remove abandoned uploads"))
def remove_due(actor: SystemActor, job: Job) -> jobs.Progress:
    upload = due().select_for_update(no_key=True).first()
    if upload and upload.ended_at:
        upload.refusals.all().delete()
    elif upload:
        running.end(actor, upload, Import.Status.ABANDONED)
    return jobs.Progress("removing", int(upload is not None), due().count())
