"""Keeps an upload's pages while it is open.

They hold many people's words, and secrets that admission has yet to refuse. So they are under a key of their
own, and destroying that key also ends the copies in the write-ahead log and in backups.

A key is destroyed at once, ahead of the transaction. If that then fails, or a backup is restored, an import
finds its key gone and ends as abandoned: the file can be imported again, and nothing has been left readable.
"""

import uuid
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import IO
from uuid import UUID

from django.utils import timezone

from audit.inserting import insert
from governance import journal
from governance.models.base import found
from governance.tenancy import current_tenant_id
from governance.vault import keys
from governance.vault.models import JournalEntry
from workflows.exchange.imports.files import limits
from workflows.exchange.imports.files.mapping import Mapping
from workflows.exchange.imports.files.parsing import records_from
from workflows.exchange.imports.files.rows import Record
from workflows.exchange.imports.files.spool import spool
from workflows.exchange.imports.files.survey import Survey
from workflows.models.imports import Import, ImportPage

_KEY_MADE = "import.key_made"
_FIRST_PIECE = 1_000_000_000  # the pieces of a file that is yet to be read are numbered beyond any page


def new_key() -> UUID:
    key_id = uuid.uuid4()
    journal.write(_KEY_MADE, [key_id])
    keys.create(current_tenant_id(), key_id)
    return key_id


@journal.replays(_KEY_MADE)
def _destroy_orphan(entry: JournalEntry) -> None:
    """Destroy a key whose import a restore has lost, since nothing else would."""
    keys.destroy(entry.target_id)


def keep(upload: Import, pages: Iterable[list[Record]]) -> None:
    for number, records in enumerate(pages):
        insert([ImportPage(upload=upload, number=number, records=records)])


def keep_file(upload: Import, file: IO[bytes]) -> None:
    file.seek(0)
    for number, piece in enumerate(iter(lambda: file.read(limits.MEGABYTE), b""), _FIRST_PIECE):
        insert([ImportPage(upload=upload, number=number, records=[b64encode(piece).decode()])])


@contextmanager
def file_of(upload: Import) -> Iterator[IO[bytes]]:
    with spool() as file:
        number = _FIRST_PIECE
        while piece := upload.pages.filter(number=number).first():
            file.write(b64decode(piece.records[0]))
            number += 1
        yield file


def drop_file(upload: Import) -> None:
    upload.pages.filter(number__gte=_FIRST_PIECE).delete()


def is_readable(upload: Import) -> bool:
    return upload.key_id is not None and keys.living().filter(id=upload.key_id).exists()


def page(upload: Import, number: int) -> list[Record] | None:
    stored = upload.pages.filter(number=number).first()
    return records_from(stored.records) if stored else None


def survey_of(upload: Import) -> Survey:
    return Survey(**found(upload.survey))


def mapping_of(upload: Import) -> Mapping:
    return Mapping(**found(upload.mapping))


def rewrite(upload: Import, change: Callable[[Record], Record]) -> None:
    """Change the records of a locked import, and destroy the key to their earlier copies."""
    old_key, survey, mapping = found(upload.key_id), survey_of(upload), mapping_of(upload)
    upload.key_id, upload.survey, upload.mapping = new_key(), asdict(survey), asdict(mapping)
    upload.save()
    for page_id in upload.pages.values_list("id", flat=True):
        stored = upload.pages.get(id=page_id)
        stored.upload, stored.records = upload, [change(each) for each in records_from(stored.records)]
        stored.save()
    keys.destroy(old_key)


def discard(upload: Import, status: Import.Status) -> None:
    """End a locked import. Its counts and its list of refused rows stay."""
    key_id = found(upload.key_id)
    upload.pages.all().delete()
    upload.forecasts.all().delete()
    upload.status, upload.key_id, upload.survey, upload.mapping = status, None, None, None
    upload.reading = None
    upload.updated_at = upload.ended_at = timezone.now()
    upload.save()
    keys.destroy(key_id)
