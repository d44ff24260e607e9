"""Finds what people read in the source, and reads and writes the catalogues of its translations."""

import ast
import io
import re
from collections.abc import Iterator
from pathlib import Path

from babel.messages import Catalog, extract, mofile, pofile
from django.utils.translation.template import templatize

ROOT = Path(__file__).parent.parent
LANGUAGES = "de", "fr", "es", "it", "nl", "pt", "pl"

MessageId = str | tuple[str, str]

_KEYWORDS = {"_": None, "gettext": None, "gettext_lazy": None, "ngettext": (1, 2)}
_STRING = r"""u?(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
_CALL = re.compile(rf"(?:n?gettext|_)\(({_STRING})(?:, ({_STRING}), count)?\)")
# Babel gives these a third form, for millions.
_TWO_FORMS = {"fr": "n > 1", "es": "n != 1", "it": "n != 1", "pt": "n != 1"}


def wanted() -> dict[MessageId, str]:
    """Return each message of the files that `sources.txt` lists, with the first file that has it."""
    found: dict[MessageId, str] = {}
    for line in (ROOT / "translations/sources.txt").read_text("utf-8").splitlines():
        pattern, _space, names = line.partition("#")[0].strip().partition(" ")
        files = sorted(ROOT.glob(pattern)) if pattern else []
        if pattern and not files:
            raise SystemExit(f"sources.txt lists {pattern}, which matches no file.")
        for file in files:
            for message in _in_template(file) if file.suffix == ".html" else _in_module(file, names.split()):
                found.setdefault(message, str(file.relative_to(ROOT)))
    # One entry serves a singular, whether or not it has a plural elsewhere.
    singulars = {message[0] for message in found if isinstance(message, tuple)}
    return {message: place for message, place in found.items() if message not in singulars}


def _in_template(file: Path) -> Iterator[MessageId]:
    for singular, plural in _CALL.findall(templatize(file.read_text("utf-8"))):
        yield (ast.literal_eval(singular), ast.literal_eval(plural)) if plural else ast.literal_eval(singular)


def _in_module(file: Path, names: list[str]) -> Iterator[MessageId]:
    """With `names`, only those classes, functions and constants are read."""
    source = file.read_text("utf-8")
    spans = {
        name: range(node.lineno, (node.end_lineno or 0) + 1)
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.stmt) and (name := _name_of(node)) in names
    }
    if missing := set(names) - set(spans):
        raise SystemExit(f"{file} has no {', '.join(missing)}.")
    for line, message, _comments, _context in extract.extract(
        "python", io.BytesIO(source.encode()), _KEYWORDS
    ):
        if not names or any(line in span for span in spans.values()):
            yield message if isinstance(message, str) else (message[0], message[1])


def _name_of(node: ast.stmt) -> str:
    target = node.targets[0] if isinstance(node, ast.Assign) else getattr(node, "target", node)
    return str(getattr(target, "name", None) or getattr(target, "id", ""))


def file_of(language: str, suffix: str) -> Path:
    return ROOT / f"memsteward/locale/{language}/LC_MESSAGES/django.{suffix}"


def updated(language: str, messages: dict[MessageId, str]) -> Catalog:
    """Return a catalogue of exactly these messages, with the translations that there are so far."""
    file = file_of(language, "po")
    known = pofile.read_po(io.BytesIO(file.read_bytes() if file.exists() else b""))
    catalogue = Catalog(
        language,
        project="Memsteward",
        fuzzy=False,
        header_comment="# Model-written translations.",
        creation_date=known.creation_date,
        revision_date=known.creation_date,
    )
    if language in _TWO_FORMS:
        catalogue.mime_headers = [("Plural-Forms", f"nplurals=2; plural=({_TWO_FORMS[language]});")]
    for message, place in messages.items():
        earlier = known.get(message)
        catalogue.add(message, earlier.string if earlier and earlier.id == message else None, [(place, 0)])
    return catalogue


def written(catalogue: Catalog) -> dict[str, bytes]:
    text, compiled = io.BytesIO(), io.BytesIO()
    pofile.write_po(text, catalogue, width=0, include_lineno=False)
    mofile.write_mo(compiled, catalogue)
    return {"po": text.getvalue(), "mo": compiled.getvalue()}


def faults(catalogue: Catalog) -> Iterator[str]:
    """Yield each message that lacks a translation, or whose translation has other placeholders or tags."""
    for message in (each for each in catalogue if each.id):
        source = message.id if isinstance(message.id, str) else message.id[-1]
        forms = [message.string] if isinstance(message.string, str) else list(message.string or [""])
        expected = 1 if isinstance(message.id, str) else catalogue.num_plurals
        if len(forms) != expected or not all(forms):
            yield f"Not translated: {source}"
        elif _slots(forms[-1]) != _slots(source) or any(not _fits(each, source) for each in forms):
            yield f"Placeholders or tags differ: {source}"


def _slots(text: str) -> list[str]:
    return sorted(re.findall(r"%(?:\(\w+\))?[sd%]?|\{\w*\}|</?\w[^>]*>", text))


def _fits(form: str, source: str) -> bool:
    """A singular may say "once" in place of a named number. It cannot leave out one without a name."""
    ours, theirs = _slots(form), _slots(source)
    return set(ours) <= set(theirs) and all("(" in each for each in set(theirs) - set(ours))
