"""Receives files. Django's own handlers would write a large one to the disk as it is."""

from typing import IO, Any

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.core.files.uploadhandler import FileUploadHandler
from django.utils.translation import gettext as _

from workflows.exchange.imports.files import limits
from workflows.exchange.imports.files.spool import spool

# A form's other fields and its framing come on top of the file.
LARGEST_REQUEST = limits.MAX_UPLOAD + limits.MEGABYTE


class EncryptingUploadHandler(FileUploadHandler):
    """Of a request that is too large it keeps nothing but the size, for the form to refuse."""

    def handle_raw_input(
        self,
        input_data: Any,
        META: Any,  # noqa: N803
        content_length: int,
        boundary: str,
        encoding: str | None = None,
    ) -> None:
        self._length = content_length

    def new_file(self, *args: Any, **kwargs: Any) -> None:
        super().new_file(*args, **kwargs)
        self.file: IO[bytes] = spool()

    def receive_data_chunk(self, raw_data: bytes, start: int) -> None:
        if self._length <= LARGEST_REQUEST:
            self.file.write(raw_data)

    def file_complete(self, file_size: int) -> "UploadedFile[Any]":
        self.file.seek(0)
        size = file_size if self._length <= LARGEST_REQUEST else self._length
        return UploadedFile(self.file, self.file_name, self.content_type, size, self.charset)


class FileField(forms.FileField):
    def validate(self, value: Any) -> None:
        super().validate(value)
        if value and value.size > limits.MAX_UPLOAD:
            raise forms.ValidationError(too_large())


def too_large() -> str:
    message = _("The file is larger than %d MB. Split it, or use the command memsteward import.")
    return message % (limits.MAX_UPLOAD // limits.MEGABYTE)
