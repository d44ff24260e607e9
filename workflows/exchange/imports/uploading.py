"""Taking a file in, and settling how it is to be read."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from itertools import islice
from typing import IO, Any
from uuid import UUID

from django.utils import timezone
from django.utils.translation import gettext as _

from audit.vocabulary import Action
from governance import jobs
from governance.actions import action
from governance.actors import Actor
from governance.errors import Invalid
from governance.events import record
from governance.people.subjects import lookup_of
from governance.permissions import Permission
from governance.policy.purposes import purpose_for
from governance.tenancy import INSTALLATION_ID
from memories import screening
from workflows.exchange.imports import access, custody, threads, unpacking
from workflows.exchange.imports.files import parsing
from workflows.exchange.imports.files.mapping import Mapping
from workflows.exchange.imports.files.options import Format, Options
from workflows.exchange.imports.files.rows import Row, TooMuchWork
from workflows.exchange.imports.files.survey import Survey
from workflows.models.imports import Import

PREVIEW_ROWS = 5
_SAMPLE_LENGTH = 400


@dataclass(frozen=True, repr=False)
class Preview:
    columns: dict[str, int]  # how many rows fill each
    mapping: Mapping
    rows: list[Row]
    problem: Invalid | None  # what has to be chosen before it can start
    samples: Sequence[list[str]] = ()  # until then: the first rows, cell by cell


@action(Permission.IMPORTS_WRITE)
def upload_file(actor: Actor, file: IO[bytes], options: Options, mapping: Mapping) -> Import:
    """A workbook or an archive that cannot be read quickly is left to a job."""
    with access.as_refusals(), suppress(TooMuchWork), parsing.parsed(file, options, quickly=True) as parsed:
        return keep_parsed(actor, parsed, mapping.completed(parsed.survey))
    _check_names(actor, mapping)
    upload = Import.objects.create(
        status=Import.Status.READING,
        uploaded_by_id=actor.id,
        key_id=custody.new_key(),
        survey=asdict(Survey()),
        mapping=asdict(mapping),
        reading={"options": asdict(options)},
    )
    custody.keep_file(upload, file)
    record(actor, Action.IMPORT_UPLOADED, upload)
    jobs.enqueue(actor, unpacking.read_upload, upload.id)
    return upload


@action(Permission.IMPORTS_WRITE)
def keep_parsed(actor: Actor, parsed: parsing.Parsed, mapping: Mapping) -> Import:
    _check_names(actor, mapping)
    upload = Import.objects.create(
        format=parsed.format,
        encoding=parsed.encoding,
        uploaded_by_id=actor.id,
        key_id=custody.new_key(),
        survey=asdict(parsed.survey),
        mapping=asdict(mapping),
        rows=parsed.survey.rows,
    )
    custody.keep(upload, parsed.pages())
    record(actor, Action.IMPORT_UPLOADED, upload, format=upload.format, rows=upload.rows)
    return upload


@action(Permission.IMPORTS_WRITE)
def choose(actor: Actor, /, import_id: UUID, **choices: Any) -> Import:
    """Change fields of the import's `Mapping`. What a dry run foresaw no longer holds then.

    Nothing is guessed again, since the import can start before anyone has seen a new guess.
    """
    upload = access.waiting_import(actor, import_id)
    before = custody.mapping_of(upload)
    columns = before.columns | choices.pop("columns", {})
    with access.as_refusals():
        mapping = replace(before, columns=columns, **choices).matched(custody.survey_of(upload))
    _check_names(actor, mapping)
    if mapping != before:
        upload.refusals.all().delete()
        upload.mapping, upload.status, upload.counts = asdict(mapping), Import.Status.READY, {}
        upload.dry_run, upload.updated_at = False, timezone.now()
        upload.save()
    return upload


def preview(actor: Actor, upload: Import) -> Preview | None:
    if not access.may_look(actor, upload):
        return None
    survey, mapping = custody.survey_of(upload), custody.mapping_of(upload)
    try:
        check(actor, mapping, survey, upload.format)
    except Invalid as problem:
        records = (custody.page(upload, 0) or [])[:PREVIEW_ROWS]
        samples = [[_sample(name, each.cells.get(name)) for name in survey.filled] for each in records]
        return Preview(survey.filled, mapping, [], problem, samples)
    rows = islice(mapping.rows(custody.page(upload, 0) or [], survey, upload.format), PREVIEW_ROWS)
    shown = [replace(row, text=screening.redact_said_secrets(row.text)) for row in rows]
    return Preview(survey.filled, mapping, shown, None)


def _sample(column: str, cell: Any) -> str:
    """A cell can be a secret by its column's name alone."""
    text = "" if cell is None else str(cell)[:_SAMPLE_LENGTH]
    return (
        "[secret]"
        if text and screening.find_secrets(f"{column}: {text}")
        else screening.redact_said_secrets(text)
    )


def check(actor: Actor, mapping: Mapping, survey: Survey, format: str) -> None:
    """Raise for whatever keeps an import from starting."""
    with access.as_refusals():
        mapping.check(survey)
    _check_names(actor, mapping)
    if format == Format.OPENAI:
        threads.agent_for(mapping.agent)


def _check_names(actor: Actor, mapping: Mapping) -> None:
    if actor.tenant_id == INSTALLATION_ID:
        raise Invalid("file", _("The installation remembers no people. Import into an organisation."))
    if mapping.subject is not None:
        lookup_of(actor, mapping.subject)
    purpose_for(actor, mapping.purpose)
