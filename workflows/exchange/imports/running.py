"""An import as a job. Each page commits together with the import's counts, so it resumes where it stopped."""

from collections import Counter
from collections.abc import Sequence
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from audit.inserting import insert
from audit.vocabulary import Action
from governance import jobs
from governance.actions import action
from governance.actors import Actor, SystemActor
from governance.errors import Conflict
from governance.events import record
from governance.models import Job
from governance.models.base import found
from governance.permissions import Permission
from memories.language import embedding
from memories.vocabulary import Outcome
from memories.writing.outcomes import Admission
from workflows.exchange.imports import access, admitting, custody, forecasting, refusals, threads, uploading
from workflows.exchange.imports.files.rows import Record, Row
from workflows.models.imports import Import, ImportRefusal

Status = Import.Status


@action(Permission.IMPORTS_WRITE)
def start(actor: Actor, import_id: UUID, *, dry_run: bool = False) -> Import:
    upload = access.waiting_import(actor, import_id)
    uploading.check(actor, custody.mapping_of(upload), custody.survey_of(upload), upload.format)
    upload.refusals.all().delete()
    upload.status, upload.dry_run = Status.CHECKING if dry_run else Status.RUNNING, dry_run
    upload.counts, upload.next_page = {}, 0
    upload.started_at = upload.updated_at = timezone.now()
    upload.save()
    # A dry run reveals whether a person has a given memory, so it is recorded too.
    record(actor, Action.IMPORT_STARTED, upload, dry_run=dry_run, rows=upload.rows)
    jobs.enqueue(actor, run_import, upload.id)
    return upload


@action(Permission.IMPORTS_WRITE)
def cancel(actor: Actor, import_id: UUID) -> Import:
    """Stop, and remove the file. What has been imported stays."""
    upload = access.locked_import(actor, import_id)
    if upload.ended_at:
        raise Conflict(_("It has ended already."), code="import_ended")
    end(actor, upload, Status.CANCELLED)
    return upload


def end(actor: Actor, upload: Import, status: Status) -> None:
    counts = {} if upload.dry_run else upload.counts
    details: dict[str, Any] = {status.value: True, "rows": upload.rows, "counts": counts}
    record(actor, Action.IMPORT_ENDED, upload, **details)
    custody.discard(upload, status)


@jobs.job_kind("imports.run", gettext_lazy("Import a file"))
def run_import(actor: SystemActor, job: Job) -> jobs.Progress:
    upload = advance(actor, found(job.target_id))
    # The extra 1 keeps the job going for the last step, which ends the import.
    remaining = upload.rows - upload.done + 1 if upload.is_working else 0
    return jobs.Progress(str(upload.get_status_display()), max(upload.done - job.done, 0), remaining)


@action(Permission.MEMORIES_WRITE)
def advance(actor: SystemActor, import_id: UUID) -> Import:
    """Do the next page. The command calls this too, and takes turns with a worker."""
    upload = access.locked_import(actor, import_id)
    if not upload.is_working:
        return upload
    if upload.done == upload.rows:
        _finish(actor, upload)
    elif not custody.is_readable(upload):
        end(actor, upload, Status.ABANDONED)
    else:
        _take(actor, upload, found(custody.page(upload, upload.next_page)))
    return upload


def _take(actor: SystemActor, upload: Import, records: list[Record]) -> None:
    mapping, survey = custody.mapping_of(upload), custody.survey_of(upload)
    rows = list(mapping.rows(records, survey, upload.format))
    # The encoder goes on to the next page while this one is stored. Known rows need no reading.
    if 2 * upload.counts.get(Outcome.DUPLICATE, 0) <= upload.done:
        coming = mapping.rows(custody.page(upload, upload.next_page + 1) or [], survey, upload.format)
        embedding.read_ahead(*(row.text for row in rows))
        embedding.read_ahead(*(row.text for row in coming))
    if upload.dry_run:
        admissions = forecasting.foresee(actor, rows, forecasting.StoredNotes(upload))
    else:
        admissions = (
            threads.admit(actor, rows, mapping.agent)
            if threads.are_turns(rows)
            else admitting.admit(actor, rows, upload.started_at)
        )
        upload.pages.filter(number=upload.next_page).delete()
    _note_refusals(upload, rows, admissions)
    upload.counts = dict(Counter(upload.counts) + Counter(each.outcome.value for each in admissions))
    upload.next_page, upload.updated_at = upload.next_page + 1, timezone.now()
    upload.save(update_fields=["counts", "next_page", "updated_at"])


def _note_refusals(upload: Import, rows: Sequence[Row], admissions: Sequence[Admission]) -> None:
    # Refusals are paged by `created_at`, so later rows need later times.
    start = max(timezone.now(), upload.updated_at)
    insert(
        [
            ImportRefusal(upload=upload, created_at=start + timedelta(microseconds=offset), **each._asdict())
            for offset, each in enumerate(refusals.among(rows, admissions))
        ]
    )


def _finish(actor: SystemActor, upload: Import) -> None:
    if upload.dry_run:
        upload.forecasts.all().delete()
        upload.status = Status.CHECKED
        upload.save(update_fields=["status"])
    else:
        end(actor, upload, Status.COMPLETED)
