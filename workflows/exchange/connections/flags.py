"""The items that a pass has something to say about. A report must not become one more copy of the store."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from django.db.models import QuerySet

from audit.vocabulary import Action
from governance.actions import action
from governance.actors import Actor
from governance.db import streaming
from governance.events import record
from governance.outbound import spreadsheets
from governance.permissions import Permission
from memories import screening
from workflows.exchange.connections.stores.records import PERSON
from workflows.models.connections import Flag, Pass
from workflows.models.stores import Item

MAX_REFERENCE = 300


@dataclass(frozen=True)
class Verdict:
    item: Item
    reasons: Sequence[str]
    types: Sequence[str] = ()


def of(run: Pass, reason: str = "") -> QuerySet[Flag]:
    return run.flags.filter(reasons__contains=[reason]) if reason else run.flags.all()


def keep(run: Pass, verdicts: Iterable[Verdict]) -> None:
    Flag.objects.bulk_create(
        Flag(run=run, reference=_reference(each.item), reasons=list(each.reasons), types=list(each.types))
        for each in verdicts
        if each.reasons
    )


@action(Permission.SETUP_READ)
def export(actor: Actor, run: Pass) -> Iterator[bytes]:
    record(actor, Action.CONNECTION_EXPORTED, run.connection, pass_id=run.id)
    rows = (
        (flag.reference, " ".join(flag.reasons), " ".join(flag.types))
        for flag in streaming.in_order(run.flags.all())
    )
    return spreadsheets.csv_chunks(["item", "reasons", "types"], rows)


def _reference(item: Item) -> str:
    """Return the item's id without its person's, which would outlive their erasure here."""
    reference = item.id
    if item.subject:
        reference = re.sub(rf"(?<![^\W_]){re.escape(item.subject)}(?![^\W_])", PERSON, reference)
    return screening.redact(reference, screening.find_secrets(reference))[:MAX_REFERENCE]
