"""Which rows have been imported.

Admission knows a duplicate only while its memory stands. Without this, a second import would bring back what
has since expired, or been corrected or declined. The digests are keyed from the person's key.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import datetime
from uuid import UUID

from governance.actors import Actor
from governance.errors import Invalid
from governance.models import Subject
from governance.purposes import purpose_for
from governance.subjects import lookup_of
from governance.vault import keys
from memories.content import Content
from workflows.imports.rows import Row
from workflows.models.imports import ImportedRow


def came_before(actor: Actor, rows: Sequence[Row], since: datetime) -> list[bool]:
    people = _people(actor, {row.subject for row in rows})
    digests = [_digest(actor, people[row.subject], row) if row.subject in people else None for row in rows]
    noted = ImportedRow.objects.filter(owner_id__in=people.values(), digest__in=filter(None, digests))
    when = {bytes(digest): at for digest, at in noted.values_list("digest", "created_at")}
    # Within one import, a key may change and then change back.
    return [
        digest in when and (not row.key or when[digest] < since)
        for row, digest in zip(rows, digests, strict=True)
    ]


def note(actor: Actor, imported: Iterable[tuple[UUID, Row]]) -> None:
    ImportedRow.objects.bulk_create(
        (ImportedRow(owner_id=person, digest=_digest(actor, person, row)) for person, row in imported),
        ignore_conflicts=True,
    )


def _people(actor: Actor, names: set[str]) -> dict[str, UUID]:
    lookups = {}
    for name in names:
        with suppress(Invalid):  # admission says what is wrong with it
            lookups[name] = lookup_of(actor, name)
    known = Subject.objects.filter(lookup__in=lookups.values(), erased_at=None).values_list("lookup", "id")
    ids = {bytes(lookup): subject_id for lookup, subject_id in known}
    return {name: ids[lookup] for name, lookup in lookups.items() if lookup in ids}


def _digest(actor: Actor, subject_id: UUID, row: Row) -> bytes:
    # A key that has had a value before can take it again later, and turns can say the same twice.
    when = str(row.observed_at.timestamp()) if row.observed_at and (row.key or row.thread) else ""
    turn = (row.thread, row.role or "", row.source_ref or "") if row.thread else ()
    gist = Content(row.text, row.value, row.key).gist()
    purpose = row.purpose or purpose_for(actor, None).slug
    return keys.cipher(subject_id).digest("imported", purpose, when, *gist, *turn)
