"""What a memory says, and the limits on it."""

import json
import unicodedata
from dataclasses import dataclass, field, fields
from typing import Any

from django.utils.translation import gettext as _

from governance.errors import Invalid
from governance.fields import EncryptedField
from governance.people import match_keys
from memories import namespaces, nesting

MAX_TEXT = 8000
MAX_KEY = 256
MAX_SOURCE_REF = 2000
MAX_TAGS = 32
MAX_TAG = 100
MAX_JSON_BYTES = 16_384
MAX_JSON_DEPTH = 8


@dataclass(frozen=True, slots=True, repr=False)
class Content:
    text: str
    value: Any = None
    key: str | None = None
    tags: tuple[str, ...] = ()
    metadata: dict[str, Any] = field(default_factory=dict)
    source_ref: str | None = None

    @property
    def has_extras(self) -> bool:
        return bool(self.key or self.tags or self.metadata) or self.value is not None

    def as_json(self) -> str:
        return json.dumps({part.name: getattr(self, part.name) for part in fields(self)}, sort_keys=True)

    def plain_text(self) -> str:
        return " ".join(unicodedata.normalize("NFC", self.text).casefold().split()).rstrip(".。")

    def gist(self) -> tuple[str, str, str]:
        """What two memories have in common when one is a duplicate of the other."""
        return self.key or "", self.plain_text(), json.dumps(self.value, sort_keys=True)

    def extends(self, earlier: "Content") -> bool:
        """Whether it says all that the earlier one does, and has further tags or metadata."""
        keeps = set(earlier.tags) <= set(self.tags) and self.metadata == self.metadata | earlier.metadata
        is_more = len(self.tags) + len(self.metadata) > len(earlier.tags) + len(earlier.metadata)
        return keeps and is_more and self.gist() == earlier.gist()

    def match_keys(self) -> set[str]:
        """Of the addresses and numbers anywhere in it, and of a LangGraph item's labels."""
        data = [part for part in (self.key, self.value, self.tags, self.metadata, self.source_ref) if part]
        rest = json.dumps(data, ensure_ascii=False).replace("\\n", " ") if data else ""
        return match_keys.of_text(f"{self.text}\n{rest}") | namespaces.match_keys(self.key)

    def check(self) -> None:
        if all(unicodedata.category(character)[0] in "CZ" for character in self.text):
            raise Invalid("text", _("Write what should be remembered."))
        _check_length("text", self.text, MAX_TEXT)
        _check_length("key", self.key or "", MAX_KEY)
        _check_length("source", self.source_ref or "", MAX_SOURCE_REF)
        if len(self.tags) > MAX_TAGS:
            raise Invalid("tags", _("Use up to %d tags.") % MAX_TAGS)
        for tag in self.tags:
            _check_length("tags", tag, MAX_TAG)
        _check_json("value", self.value)
        _check_json("metadata", self.metadata)


class ContentField(EncryptedField[Content]):
    def encode(self, value: Content) -> bytes:
        return value.as_json().encode()

    def decode(self, data: bytes) -> Content:
        parts = json.loads(data)
        return Content(**parts | {"tags": tuple(parts["tags"])})


def _check_length(name: str, text: str, limit: int) -> None:
    if len(text) > limit:
        raise Invalid(name, _("Use up to %d characters.") % limit, code="too_long")


def _check_json(name: str, data: Any) -> None:
    if nesting.is_too_deep(data, MAX_JSON_DEPTH):
        raise Invalid(name, _("Nest up to %d levels deep.") % MAX_JSON_DEPTH, code="too_deep")
    if len(json.dumps(data, ensure_ascii=False).encode(errors="replace")) > MAX_JSON_BYTES:
        raise Invalid(name, _("Use up to %d bytes of JSON.") % MAX_JSON_BYTES, code="too_long")
