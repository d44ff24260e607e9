"""An import at the command line, which does the work itself and so needs no worker."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing

from governance import jobs
from governance.actors import SystemActor
from governance.models import Job
from governance.tenancy import in_tenant
from workflows.exchange.imports import forecasting, refusals, running, uploading
from workflows.exchange.imports.files.mapping import Mapping
from workflows.exchange.imports.files.parsing import Parsed
from workflows.models.imports import Import

Report = Callable[[int], None]  # is told how many rows are done


def rehearse(
    actor: SystemActor, parsed: Parsed, mapping: Mapping, counts: Counter[str], report: Report
) -> Iterator[refusals.Refused]:
    """Count the outcomes and yield the refusals of a dry run that leaves not even a record of itself."""
    with closing(forecasting.TemporaryNotes()) as notes:
        for page in parsed.pages():
            rows = list(mapping.rows(page, parsed.survey, parsed.format))
            admissions = forecasting.foresee(actor, rows, notes)
            counts.update(each.outcome.value for each in admissions)
            report(counts.total())
            yield from refusals.among(rows, admissions)


def perform(actor: SystemActor, parsed: Parsed, mapping: Mapping, report: Report) -> Import:
    """Import, and return when that has ended. If this process is killed, a worker carries on."""
    with in_tenant(actor.tenant_id):
        upload = running.start(actor, uploading.keep_parsed(actor, parsed, mapping).id)
    try:
        while upload.is_working:
            upload = running.advance(actor, upload.id)
            report(upload.done)
    except KeyboardInterrupt:
        running.cancel(actor, upload.id)
        raise
    finally:
        if not upload.is_working:
            jobs.run(Job.before_entry.get(target_id=upload.id).id)  # this only marks the job as done
    return upload
