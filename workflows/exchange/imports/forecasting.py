"""A dry run: what would become of rows, with nothing stored.

Admission answers for each row against what is remembered now. What it cannot know is what earlier rows of the
same file would have stored. For that there are notes: keyed digests, kept outside the process's memory.
"""

import os
import sqlite3
import uuid
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple, Protocol

from django.utils import timezone

from governance.actions import action
from governance.actors import Actor
from governance.models.base import found
from governance.permissions import Permission
from governance.vault import keys
from governance.vault.cipher import KEY_BYTES, Cipher
from memories.vocabulary import Outcome
from memories.writing import batches
from memories.writing.outcomes import Admission, outdated_reason
from memories.writing.pipeline import Entry
from workflows.exchange.imports import admitting, threads
from workflows.exchange.imports.files.rows import Row
from workflows.models.imports import Import, ImportForecast


class Note(NamedTuple):
    gist: bytes
    observed_at: datetime


class Notes(Protocol):
    """What each slot would hold. A slot is a person's key or, for a row without one, its words."""

    cipher: Cipher

    def read(self, slots: Sequence[bytes]) -> dict[bytes, Note]: ...
    def write(self, notes: dict[bytes, Note]) -> None: ...


@action(Permission.MEMORIES_WRITE)
def foresee(actor: Actor, rows: Sequence[Row], notes: Notes) -> list[Admission]:
    if threads.are_turns(rows):
        return threads.foresee(actor, rows)
    entries = admitting.through(batches.foresee_all, actor, rows, None)
    allowed = [each for each in entries if each.verdict and found(each.admission).outcome != Outcome.REJECTED]
    slots = [_slot(notes.cipher, each) for each in allowed]
    held = notes.read(slots)
    for slot, entry in zip(slots, allowed, strict=True):
        gist = found(entry.case).inspection.content.gist()
        note = Note(notes.cipher.digest(*gist), entry.draft.observed_at or timezone.now())
        if earlier := held.get(slot):
            entry.admission = _after(earlier, note, entry)
        if found(entry.admission).outcome != Outcome.OUTDATED:
            held[slot] = note._replace(observed_at=max(note.observed_at, (earlier or note).observed_at))
    notes.write(held)
    return [found(entry.admission) for entry in entries]


def _slot(cipher: Cipher, entry: Entry) -> bytes:
    case = found(entry.case)
    content = case.inspection.content
    what = (content.key,) if content.key else content.gist()
    return cipher.digest(entry.address.subject or "", case.place.purpose.slug, *what)


def _after(earlier: Note, note: Note, entry: Entry) -> Admission:
    """Rows of one import have the same authority, so between two of them only the time counts."""
    verdict = found(entry.verdict)
    if earlier.gist == note.gist:
        return Admission(Outcome.DUPLICATE)
    if earlier.observed_at > note.observed_at or found(entry.admission).outcome == Outcome.OUTDATED:
        return Admission(Outcome.OUTDATED, (outdated_reason(),))
    return Admission(verdict.outcome, verdict.reasons)


class StoredNotes:
    """Notes in the database, because any worker may continue the job."""

    def __init__(self, upload: Import) -> None:
        self._upload = upload
        self.cipher = keys.cipher(found(upload.key_id))

    def read(self, slots: Sequence[bytes]) -> dict[bytes, Note]:
        kept = self._upload.forecasts.filter(slot__in=slots)
        return {bytes(each.slot): Note(bytes(each.gist), each.observed_at) for each in kept}

    def write(self, notes: dict[bytes, Note]) -> None:
        ImportForecast.objects.bulk_create(
            (
                ImportForecast(upload=self._upload, slot=slot, **note._asdict())
                for slot, note in notes.items()
            ),
            update_conflicts=True,
            unique_fields=["upload", "slot"],
            update_fields=Note._fields,
        )


class TemporaryNotes:
    """Notes for one process, in a temporary database and under a key that is stored nowhere."""

    def __init__(self) -> None:
        self.cipher = Cipher(uuid.uuid4(), os.urandom(KEY_BYTES))
        self._database = sqlite3.connect("")
        self._database.execute("CREATE TABLE notes (slot PRIMARY KEY, gist, moment) WITHOUT ROWID")

    def read(self, slots: Sequence[bytes]) -> dict[bytes, Note]:
        return {
            slot: Note(gist, datetime.fromtimestamp(moment, UTC))
            for slot in slots
            for gist, moment in self._database.execute(
                "SELECT gist, moment FROM notes WHERE slot = ?", [slot]
            )
        }

    def write(self, notes: dict[bytes, Note]) -> None:
        values = ((slot, note.gist, note.observed_at.timestamp()) for slot, note in notes.items())
        self._database.executemany("INSERT OR REPLACE INTO notes VALUES (?, ?, ?)", values)

    def close(self) -> None:
        self._database.close()
