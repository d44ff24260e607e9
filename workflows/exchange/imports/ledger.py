"""Which rows have been imported.

Admission knows a duplicate only while its memory stands. Without this, a second import would bring back what
has since expired, or been corrected or declined. The digests are keyed from the person's key.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import datetime
from itertools import chain
from uuid import UUID

from django.db.models import QuerySet

from audit.inserting import insert
from governance.actors import Actor
from governance.errors import Invalid
from governance.models import Subject
from governance.people.subjects import clean_id, find_all
from governance.policy.purposes import purpose_for
from governance.prepared import prepared
from governance.vault import keys
from memories.content import Content
from workflows.exchange.imports.files.rows import Row
from workflows.models.imports import ImportedRow


def came_before(actor: Actor, rows: Sequence[Row], since: datetime) -> list[bool]:
    people = _people(actor, {row.subject for row in rows})
    # What was noted for someone who has been merged in is under that person's key.
    digests = [
        [_digest(actor, key_id, row) for key_id in people[row.subject].all_ids]
        if row.subject in people
        else []
        for row in rows
    ]
    noted = _noted(list({each.id for each in people.values()}), list(chain(*digests)))
    when = {bytes(each.digest): each.created_at for each in noted}
    # Within one import, a key may change and then change back.
    return [
        any(digest in when and (not row.key or when[digest] < since) for digest in own)
        for row, own in zip(rows, digests, strict=True)
    ]


def note(actor: Actor, imported: Iterable[tuple[UUID, Row]]) -> list[bytes]:
    """Return each row's digest. The caller holds these people's locks."""
    pairs = [(_digest(actor, person, row), person) for person, row in imported]
    new = dict(pairs)
    for each in _noted(list(set(new.values())), list(new)):
        del new[bytes(each.digest)]
    insert([ImportedRow(owner_id=person, digest=digest) for digest, person in new.items()])
    return [digest for digest, _person in pairs]


@prepared
def _noted(owner_ids: list[UUID], digests: list[bytes]) -> QuerySet[ImportedRow]:
    return ImportedRow.objects.filter(owner_id__any=owner_ids, digest__any=digests)


def _people(actor: Actor, names: set[str]) -> dict[str, Subject]:
    valid = []
    for name in names:
        with suppress(Invalid):  # admission says what is wrong with it
            clean_id(name)
            valid.append(name)
    return find_all(actor, valid)


def _digest(actor: Actor, key_id: UUID, row: Row) -> bytes:
    # A key that has had a value before can take it again later, and turns can say the same twice.
    when = str(row.observed_at.timestamp()) if row.observed_at and (row.key or row.thread) else ""
    turn = (row.thread, row.role or "", row.source_ref or "") if row.thread else ()
    gist = Content(row.text, row.value, row.key).gist()
    purpose = row.purpose or purpose_for(actor, None).slug
    return keys.cipher(key_id).digest("imported", purpose, when, *gist, *turn)
