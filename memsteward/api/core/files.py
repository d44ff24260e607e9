"""Reads a body that is a file: as it is, or as the field `file` of a form."""

import hashlib
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedIOBase
from typing import IO, Any, cast

from django.http import HttpRequest
from django.http.multipartparser import MultiPartParserError
from django.utils.translation import gettext as _

from governance.errors import Invalid
from memsteward.api.core.parsing import UnreadableBody, length_of
from memsteward.web import uploads
from workflows.exchange.imports.files import limits
from workflows.exchange.imports.files.spool import spool

FILE_SCHEMA: dict[str, Any] = {
    "application/octet-stream": {"type": "string", "format": "binary"},
    "multipart/form-data": {"type": "object", "properties": {"file": {"type": "string", "format": "binary"}}},
}


@contextmanager
def read_file(request: HttpRequest) -> Iterator[IO[bytes]]:
    is_form = request.content_type == "multipart/form-data"
    if length_of(request) > (uploads.LARGEST_REQUEST if is_form else limits.MAX_UPLOAD):
        raise UnreadableBody(413, "too_large", uploads.too_large())
    with _of_form(request) if is_form else spool() as file:
        if not is_form:
            shutil.copyfileobj(request, file)
        # Half a file often reads as a whole one.
        if not is_form and file.tell() < length_of(request):
            raise Invalid("body", _("It ended before its Content-Length."), code="cut_short")
        yield file


def fingerprint(file: IO[bytes]) -> str:
    file.seek(0)
    return hashlib.file_digest(cast(BufferedIOBase, file), "sha256").hexdigest()


def _of_form(request: HttpRequest) -> IO[bytes]:
    try:
        fields, files = list(request.POST), request.FILES.getlist("file")
    except MultiPartParserError:
        fields, files = [], []
    if fields or len(files) != 1 or len(request.FILES) != 1:
        raise Invalid("file", _("Send a form with one field, `file`. Options go in the query string."))
    return files[0].file  # type: ignore[return-value]
