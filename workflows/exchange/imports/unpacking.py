"""Reads in a job the workbooks and archives that would keep a web request waiting."""

from contextlib import suppress
from dataclasses import asdict

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from governance import jobs
from governance.actors import SystemActor
from governance.models import Job
from governance.models.base import found
from governance.vault import keys
from workflows.exchange.imports import access, custody
from workflows.exchange.imports.files import parsing
from workflows.exchange.imports.files.options import Format, Options
from workflows.exchange.imports.files.rows import Unreadable
from workflows.models.imports import Import


@jobs.job_kind("imports.read", _("Read an uploaded file"))
def read_upload(actor: SystemActor, job: Job) -> jobs.Progress:
    upload = access.access_import(actor, found(job.target_id))
    if upload.is_being_read and custody.is_readable(upload):
        with suppress(keys.KeyDestroyed), transaction.atomic():  # it can be ended at any moment
            _read(actor, upload)
    return jobs.Progress("reading", upload.rows)


def _read(actor: SystemActor, upload: Import) -> None:
    """The import is locked only at the end, so that an erasure never waits for a file to be read."""
    chosen = found(upload.reading)["options"]
    options = Options(**chosen | {"format": chosen["format"] and Format(chosen["format"])})
    try:
        with custody.file_of(upload) as file, parsing.parsed(file, options) as parsed:
            custody.keep(upload, parsed.pages())
    except Unreadable as fault:
        upload.status = Import.Status.UNREADABLE
        upload.reading = {"code": fault.code, "message": fault.message}
    else:
        upload.status, upload.reading = Import.Status.READY, None
        upload.format, upload.encoding, upload.rows = parsed.format, parsed.encoding, parsed.survey.rows
        upload.mapping = asdict(custody.mapping_of(upload).completed(parsed.survey))
        upload.survey = asdict(parsed.survey)
    if not access.locked_import(actor, upload.id).is_being_read:
        transaction.set_rollback(True)
        return
    custody.drop_file(upload)
    upload.updated_at = timezone.now()
    upload.save()
