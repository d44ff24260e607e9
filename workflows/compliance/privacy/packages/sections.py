"""A package is a heading and sections. Their entries are made as they are written, and never all held."""

import base64
import dataclasses
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import IO, Any

from django.core.serializers.json import DjangoJSONEncoder

from memories.access.masking import holds_special_categories

Entry = dict[str, Any]

BATCH = 500
_MAX_SCREENED = 2000


@dataclass(frozen=True)
class Section:
    name: str  # its key in the JSON
    title: str
    about: str
    entries: Callable[[], Iterable[Entry]]
    layout: str = "fields"  # its template in packages/entries/
    free_text: Sequence[str] = ()  # the keys of what admission has not screened
    only_if_any: bool = False
    # Some data is given twice: as stored rows for programs, and put together for a reader.
    on_page: bool = True
    in_json: bool = True


class Encoder(DjangoJSONEncoder):
    def default(self, o: Any) -> Any:
        if dataclasses.is_dataclass(o) and not isinstance(o, type):
            return dataclasses.asdict(o)
        if isinstance(o, bytes | memoryview):
            try:
                return bytes(o).decode()
            except UnicodeDecodeError:
                return {"base64": base64.b64encode(o).decode()}
        return super().default(o)


def plain(value: Any) -> Any:
    return json.loads(json.dumps(value, cls=Encoder))


def encoded(text: str) -> bytes:
    # A lone surrogate has no UTF-8, and this is how JSON spells one.
    return text.encode(errors="backslashreplace")


def write_json(file: IO[bytes], heading: Mapping[str, Any], sections: Iterable[Section]) -> bool:
    """Write one object, an entry to a line. Return whether it may hold special categories."""
    special, screened = False, 0
    file.write(encoded(json.dumps(heading, cls=Encoder, ensure_ascii=False, indent=2).removesuffix("\n}")))
    for section in sections:
        file.write(encoded(f",\n  {json.dumps(section.name)}: ["))
        for number, entry in enumerate(section.entries()):
            line = json.dumps(entry, cls=Encoder, ensure_ascii=False)
            file.write(encoded(f"{',' if number else ''}\n    {line}"))
            texts = [entry[name] for name in section.free_text if entry[name]]
            screened += bool(texts)
            # Screening is slow, so past a point it is assumed.
            special = (
                special
                or bool(entry.get("special_categories"))
                or screened > _MAX_SCREENED
                or bool(texts and holds_special_categories(plain(texts)))
            )
        file.write(b"\n  ]")
    file.write(b"\n}\n")
    return special
