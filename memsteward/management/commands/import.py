# ruff: noqa: N999 (Django names a command after its module)
import json
import shutil
import sys
from argparse import ArgumentTypeError
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import fields
from pathlib import Path
from typing import IO, Any

from django.core.management import BaseCommand, CommandError, CommandParser
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from governance.actors import SystemActor
from governance.db import streaming
from governance.errors import Invalid
from governance.models import Tenant
from governance.tenancy import in_tenant
from memories.language import embedding, encoder
from memories.vocabulary import Outcome
from memsteward.operations.local import progress
from workflows.exchange.imports import access, operating, refusals, uploading
from workflows.exchange.imports.files import columns, parsing
from workflows.exchange.imports.files.dates import Order
from workflows.exchange.imports.files.formats import archives
from workflows.exchange.imports.files.mapping import Mapping
from workflows.exchange.imports.files.options import Format, Options
from workflows.exchange.imports.files.spool import spool
from workflows.exchange.imports.wording import OUTCOMES
from workflows.models.imports import Import

_SHOWN = 20
_HINTS = {
    "columns": "--map FIELD=COLUMN",
    "subject": "--subject ID or --map subject=COLUMN",
    "dates": "--dates day-first or --dates month-first",
}


class Command(BaseCommand):
    help = "Imports memories from a file, through admission. Importing twice adds nothing."
    requires_system_checks = []  # they would load every page

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("file", type=Path, help="a file, a folder of Markdown, or - for standard input")
        add("--tenant", required=True, metavar="SLUG")
        add("--dry-run", action="store_true", help="say what would happen, and write nothing")
        add("--map", action="append", type=_pair, default=[], metavar="FIELD=COLUMN", help=_MAP_HELP)
        add("--subject", metavar="ID", help="the person, for rows that name no one")
        add("--purpose", metavar="SLUG", help="for rows that name none")
        add("--dates", choices=[each.value for each in Order], help="how to read 01/02/2025")
        add("--zone", default="UTC", help="of times that name none (default UTC)")
        add("--agent", metavar="SLUG", help="whose sessions OpenAI threads become")
        add("--format", type=Format, choices=list(Format), help="by default, recognised from the content")
        add("--encoding", help="by default, recognised from the content")
        add("--header-row", type=int, metavar="N", help="the row that names the columns, or 0 for none")
        add("--sheet", metavar="NAME")
        add("--segment", type=int, metavar="N", help="the part of a LangGraph namespace that is the person")
        add(
            "--blocks",
            metavar="LABELS",
            help="the Letta blocks to take, with commas (default human and user)",
        )
        add(
            "--refused", type=Path, metavar="FILE", help="write the refused rows' numbers and reasons, as CSV"
        )
        add("--json", action="store_true", help="print the result as JSON")

    def handle(self, *args: Any, file: Path, tenant: str, **options: Any) -> None:
        actor = SystemActor(tenant_id=_tenant(tenant).id)
        reading = Options(**{each.name: options[each.name] for each in fields(Options)})
        chosen = {name: options[name] for name in ("subject", "purpose", "dates", "zone", "agent")}
        with _explained(file), _opened(file) as source, parsing.parsed(source, reading) as parsed:
            mapping = Mapping(columns=dict(options["map"]), **chosen).completed(parsed.survey)
            with in_tenant(actor.tenant_id):
                uploading.check(actor, mapping, parsed.survey, parsed.format)
            _describe(parsed, mapping, reading)
            self._run(actor, parsed, mapping, options)

    def _run(self, actor: SystemActor, parsed: parsing.Parsed, mapping: Mapping, options: Any) -> None:
        counts: Counter[str] = Counter()
        first: list[refusals.Refused] = []
        with ExitStack() as stack:
            listing = stack.enter_context(options["refused"].open("wb")) if options["refused"] else None
            encoder.load(download=True)
            embedding.load(download=True)
            report = stack.enter_context(_progress(parsed.survey.rows))
            if options["dry_run"]:
                refused = operating.rehearse(actor, parsed, mapping, counts, report)
            else:
                upload = operating.perform(actor, parsed, mapping, report)
                if upload.status != Import.Status.COMPLETED:
                    raise CommandError(f"Stopped after {upload.done:,} rows: {upload.get_status_display()}.")
                counts.update(upload.counts)
                refused = refusals.of(upload)
            for chunk in streaming.inside(actor.tenant_id, refusals.as_csv(_noting(refused, first))):
                if listing:
                    listing.write(chunk)
        show = _as_json if options["json"] else _as_text
        self.stdout.write(show(counts, first, options["dry_run"]))


_MAP_HELP = f"an empty COLUMN leaves a field out. The fields: {', '.join(columns.FIELDS)}"


def _pair(text: str) -> tuple[str, str]:
    field, equals, column = text.partition("=")
    if not equals:
        raise ArgumentTypeError("write it as FIELD=COLUMN, such as text=Notes")
    return field.strip(), column.strip()


def _tenant(slug: str) -> Tenant:
    if tenant := Tenant.objects.filter(slug=slug).first():
        return tenant
    known = ", ".join(each.slug for each in Tenant.objects.order_by("slug") if not each.is_installation)
    raise CommandError(
        f"There is no tenant {slug}. " + (f"There are: {known}." if known else "Provision it.")
    )


@contextmanager
def _explained(file: Path) -> Iterator[None]:
    try:
        with access.as_refusals():
            yield
    except Invalid as error:
        option = _HINTS.get(error.field, "--" + error.field.replace("_", "-"))
        hint = "" if error.field == "file" else f" Use {option}."
        raise CommandError(f"{file}: {error.message}{hint} Nothing was imported.") from None
    except OSError as error:
        raise CommandError(f"{error.filename or file}: {error.strerror}.") from None


def _opened(file: Path) -> IO[bytes]:
    if file.is_dir():
        return archives.packed(file)
    source = sys.stdin.buffer if str(file) == "-" else file.open("rb")
    if source.seekable():
        return source
    with source:
        shutil.copyfileobj(source, copy := spool())
    return copy


def _describe(parsed: parsing.Parsed, mapping: Mapping, reading: Options) -> None:
    read_as = ", ".join(filter(None, [parsed.format, parsed.encoding]))
    progress.say(f"Read {parsed.survey.rows:,} rows ({read_as}).")
    if parsed.encoding and not parsed.encoding.startswith("utf") and not reading.encoding:
        progress.say(f"It is not Unicode, and reads as {parsed.encoding}. --encoding names another.")
    mapped = [name if name == field else f"{field}={name}" for field, name in mapping.columns.items() if name]
    progress.say(f"Columns: {', '.join(mapped)}")
    if unused := mapping.unused(parsed.survey.filled, parsed.format):
        progress.say(f"Not imported: {', '.join(unused)}")


@contextmanager
def _progress(total: int) -> Iterator[operating.Report]:
    console = Console(stderr=True)
    parts = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(*parts, console=console, transient=True, disable=not console.is_interactive) as bar:
        task = bar.add_task("Rows", total=total)

        def report(done: int) -> None:
            if bar.disable and done < total and done * 10 // total > bar.tasks[0].completed * 10 // total:
                progress.say(f"{done:,} of {total:,} rows")
            bar.update(task, completed=done)

        yield report


def _noting(refused: Iterable[refusals.Refused], first: list[refusals.Refused]) -> Iterator[refusals.Refused]:
    for each in refused:
        if len(first) < _SHOWN:
            first.append(each)
        yield each


def _as_json(counts: Counter[str], first: list[refusals.Refused], dry_run: bool) -> str:
    outcomes = {outcome: counts[outcome] for outcome in Outcome.values}
    refused = [each._asdict() for each in first]
    return json.dumps({"dry_run": dry_run, "rows": counts.total(), "outcomes": outcomes, "refused": refused})


def _as_text(counts: Counter[str], first: list[refusals.Refused], dry_run: bool) -> str:
    lines = ["Dry run: nothing was written. An import would give:" if dry_run else "Imported:"]
    lines += [f"{counts[name]:>9,}  {label}" for name, label in OUTCOMES.items() if counts[name]]
    lines += [f"Row {each.row}: {each.message}" for each in first]
    if (more := counts[Outcome.REJECTED] + counts[Outcome.OUTDATED] - len(first)) > 0:
        lines.append(f"And {more:,} more. --refused FILE lists them all.")
    return "\n".join(lines)
