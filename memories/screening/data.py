"""Screen and redact nested JSON: metadata, structured values and tags."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace
from itertools import chain
from typing import Any

from memories.language import sentences
from memories.screening import identifiers, meaning, opaque, special_categories
from memories.screening.field_names import label_of, name_of, secret_type
from memories.screening.findings import Family, Finding, redact
from memories.screening.folding import fold
from memories.screening.text import Blank, find_anywhere, find_secrets, with_meaning

_WORD_JOINT = re.compile(r"[_-]+|(?<=[a-z])(?=[A-Z])")
# Words only: a random id, cut at its capitals, would now and then spell "hiv".
_CODE = re.compile(r"\s*[\[{<]")
_TAG = re.compile(r"(?=.{1,100}$)(?:[a-z]++|[A-Z][a-z]++|[A-Z]++(?=[_:-]|$)|\d++(?=[_:-]|$)|[_:-])++")


def screen_data(data: Any, blank: Blank = str) -> list[Finding]:
    """Findings in keys, strings and numbers. Offsets are within the key or value that was found."""
    leaves = list(dict.fromkeys(_leaves(data, "")))
    exact = [
        _screen_key(str(leaf), blank) if name is None else _screen_leaf(name, leaf, blank)
        for name, leaf in leaves
    ]
    # The classifiers read words, and no ids. What is temporary has its place in metadata.
    texts = [
        leaf if isinstance(leaf, str) and (_is_speech(leaf) or (name is not None and leaf.isalpha())) else ""
        for name, leaf in leaves
    ]
    labels = [label for label in meaning.LABELS if label != "temporary"]
    findings = chain(*with_meaning(texts, [blank(text) for text in texts], exact, labels))
    known = {finding.type for finding in chain(*exact)}
    return [each for each in findings if each.confidence == 1 or each.type not in known]


def redact_data(data: Any, types: Collection[str], blank: Blank = str) -> Any:
    """A copy with the identifiers of these types replaced. A number that is one becomes a string."""
    return _redacted(
        data, "", lambda name, leaf: [f for f in _identifiers(name, blank(str(leaf))) if f.type in types]
    )


def redact_secrets(data: Any, *, from_model: bool = False) -> Any:
    """A copy with each secret replaced, whether its form gives it away or the name of its field.

    In what is `from_model`, the reasoning that its provider has encrypted stays as it is.
    """
    return _without_secrets(data, {}, from_model)


def redact_said_secrets(data: Any, *, from_model: bool = False) -> Any:
    """Like `redact_secrets`, and also with each sentence replaced in which the classifier finds one."""
    texts = list(filter(_is_speech, strings_in(data)))
    found = with_meaning(texts, texts, [find_secrets(text) for text in texts], ["secret"])
    said: dict[str | float, list[Finding]] = {
        text: [each for each in findings if each.family is Family.SECRET]
        for text, findings in zip(texts, found, strict=True)
    }
    return _without_secrets(data, said, from_model)


def _without_secrets(data: Any, said: Mapping[str | float, list[Finding]], from_model: bool) -> Any:
    def find(name: str, leaf: str | float) -> list[Finding]:
        if opaque.is_file(leaf) or (from_model and opaque.is_ciphertext(name, leaf)):
            return _secret_by_name(name, leaf)
        return said.get(leaf) or _secrets(name, leaf)

    return _redacted(data, "", find)


def strings_in(data: Any) -> list[str]:
    """Return each key and value once."""
    return list({str(leaf): None for _name, leaf in _leaves(data, "")})


def _is_speech(leaf: str) -> bool:
    """A string of JSON or markup has no sentences, and would not parse with one replaced."""
    return sentences.is_prose(leaf) and not (_CODE.match(leaf) and leaf.rstrip()[-1] in "]}>")


def _is_leaf(data: Any) -> bool:
    return isinstance(data, str | int | float) and not isinstance(data, bool)


def _fields(data: dict[Any, Any], parent: str) -> Iterator[tuple[Any, str, Any]]:
    # Headers and environment variables often come as {"name": "DB_PASSWORD", "value": ...}.
    label = data.get("name", data.get("key"))
    for key, value in data.items():
        named_by = label if key == "value" and isinstance(label, str) else str(key)
        yield key, name_of(named_by, parent), value


def _leaves(data: Any, name: str) -> Iterator[tuple[str | None, str | float]]:
    """Each value with the name of its field, and each key with None."""
    if isinstance(data, dict):
        for key, field, value in _fields(data, name):
            yield None, str(key)
            yield from _leaves(value, field)
    elif isinstance(data, list | tuple):
        for item in data:
            yield from _leaves(item, name)
    elif _is_leaf(data):
        yield name, data


def _screen_key(key: str, blank: Blank) -> list[Finding]:
    """A key can reveal a category by itself, as "has_diabetes" and "religion" do."""
    findings = _screen_leaf("", key, blank)
    return findings + _categories_in_name(blank(key), findings, ending=":")


def _categories_in_name(name: str, known: list[Finding], ending: str = "") -> list[Finding]:
    """Read "has_diabetes" and "bloodType" as words. A finding covers the whole name."""
    spaced = _WORD_JOINT.sub(" ", name) + ending
    if spaced == name:
        return []
    types = {finding.type for finding in known}
    found = (finding for finding in special_categories.find(fold(spaced)) if finding.type not in types)
    return list(dict.fromkeys(replace(finding, start=0, end=len(name)) for finding in found))


def _screen_leaf(name: str, leaf: str | float, blank: Blank) -> list[Finding]:
    text = blank(str(leaf))
    findings = find_anywhere(fold(text)) if isinstance(leaf, str) else []
    if isinstance(leaf, str) and _TAG.fullmatch(text):
        findings += _categories_in_name(text, findings)
    return _secrets(name, leaf) + findings + _identifiers(name, text)


def _secrets(name: str, leaf: str | float) -> list[Finding]:
    return (find_secrets(leaf) if isinstance(leaf, str) else []) or _secret_by_name(name, leaf)


def _secret_by_name(name: str, leaf: str | float) -> list[Finding]:
    kind = name and secret_type(name, fold(str(leaf)).text, is_number=not isinstance(leaf, str))
    return [Finding(Family.SECRET, kind, "secret_field", 0, len(str(leaf)))] if kind else []


def _identifiers(name: str, text: str) -> list[Finding]:
    """The field's name is read as the words before the value, so "phone" and "order_id" both count."""
    label = label_of(name)
    return [
        replace(finding, start=finding.start - len(label), end=finding.end - len(label))
        for finding in identifiers.find(fold(label + text))
        if finding.start >= len(label)
    ]


def _redacted(data: Any, name: str, find: Callable[[str, str | float], list[Finding]]) -> Any:
    if isinstance(data, dict):
        copy: dict[Any, Any] = {}
        for key, field, value in _fields(data, name):
            new_key = _redacted(key, "", find)
            # Two addresses used as keys get the same mark, and neither value may be lost.
            copy[f"{new_key} {len(copy) + 1}" if new_key in copy else new_key] = _redacted(value, field, find)
        return copy
    if isinstance(data, list | tuple):
        return [_redacted(item, name, find) for item in data]
    if _is_leaf(data) and (found := find(name, data)):
        return redact(str(data), found)
    return data
