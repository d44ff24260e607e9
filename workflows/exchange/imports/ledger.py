"""Which rows have been imported.

Admission knows a duplicate only while its memory exists. Without this, a second import would bring back what
has since expired, or been corrected or declined. The digests are keyed from the person's key.
"""

from collections.abc import Iterable, Sequence
from datetime import datetime
from itertools import chain
from uuid import UUID

from django.db.models import QuerySet

from audit.inserting import insert
from governance.actors import Actor
from governance.people.subjects import context_for
from governance.policy.purposes import purpose_for
from governance.vault import keys
from memories.content import Content
from workflows.exchange.imports.files.rows import Row
from workflows.models.imports import ImportedRow


def came_before(actor: Actor, rows: Sequence[Row], since: datetime) -> list[bool]:
    context = context_for(actor, {row.subject for row in rows})
    people, purpose = context.named, purpose_for(actor, None, context.purposes).slug
    # Digests from before a merge were made with the other person's key, so each of their ids is tried.
    digests = [
        [_digest(key_id, row, purpose) for key_id in people[row.subject].all_ids]
        if row.subject in people
        else []
        for row in rows
    ]
    noted = _noted(list({each.id for each in people.values()}), list(chain(*digests)))
    when = {bytes(each.digest): each.created_at for each in noted}
    # A keyed row counts only if an earlier import had it: within one file, a value may change and return.
    return [
        any(digest in when and (not row.key or when[digest] < since) for digest in own)
        for row, own in zip(rows, digests, strict=True)
    ]


def note(actor: Actor, imported: Iterable[tuple[UUID, Row]]) -> list[bytes]:
    """Return each row's digest. The caller holds these people's locks."""
    purpose = purpose_for(actor, None).slug
    pairs = [(_digest(person, row, purpose), person) for person, row in imported]
    new = dict(pairs)
    for each in _noted(list(set(new.values())), list(new)):
        del new[bytes(each.digest)]
    insert([ImportedRow(owner_id=person, digest=digest) for digest, person in new.items()])
    return [digest for digest, _person in pairs]


def _noted(owner_ids: list[UUID], digests: list[bytes]) -> QuerySet[ImportedRow]:
    return ImportedRow.objects.filter(owner_id__in=owner_ids, digest__in=digests)


def _digest(key_id: UUID, row: Row, default_purpose: str) -> bytes:
    # A key that has had a value before can take it again later, and turns can say the same twice.
    when = str(row.observed_at.timestamp()) if row.observed_at and (row.key or row.thread) else ""
    turn = (row.thread, row.role or "", row.source_ref or "") if row.thread else ()
    gist = Content(row.text, row.value, row.key).gist()
    return keys.cipher(key_id).digest("imported", row.purpose or default_purpose, when, *gist, *turn)
