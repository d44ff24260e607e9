"""Letta: the memory blocks of an agent file, archival passages, and its folder of Markdown."""

import re
from collections.abc import Iterator
from gettext import gettext as _
from itertools import accumulate, groupby, islice
from pathlib import PurePosixPath
from typing import Any

from workflows.exchange.imports.files import columns
from workflows.exchange.imports.files.formats import pasted
from workflows.exchange.imports.files.options import Options
from workflows.exchange.imports.files.rows import Fault, Record, Unreadable

_THE_AGENTS_OWN = {"persona", "skills", "loaded_skills", "readme"}
# Not `user_bob`: an agent that talks to many people has such a block for each.
_THE_PERSONS = re.compile(
    r"(?:about[_ -])?(?:human|user)(?:[_ -](?:profile|preferences|info|context|details|facts|notes|memory))?"
)
_LABEL = "label"
_LABELS_SHOWN = 50


def recognises(item: dict[str, Any]) -> bool:
    is_passage = "text" in item and (str(item.get("id")).startswith("passage-") or "embedding_config" in item)
    return is_passage or (
        _is_block(item) and not item.keys().isdisjoint({"limit", "read_only", "is_template"})
    )


def is_about_the_person(path: PurePosixPath) -> bool:
    return _THE_AGENTS_OWN.isdisjoint(part.lower() for part in path.with_suffix("").parts)


def convert(item: dict[str, Any], options: Options) -> list[dict[str, Any]]:
    shared = {
        "subject": columns.person_in(item),
        "observed_at": item.get("updated_at") or item.get("created_at"),
        "deleted": item.get("is_deleted"),
    }
    if not _is_block(item):
        reference = f"letta:{item['id']}" if item.get("id") else None
        return [shared | {"text": item.get("text"), "tags": item.get("tags"), "source_ref": reference}]
    # A block is a page of notes. Each line is screened, corrected and forgotten on its own.
    lines = pasted.records(str(item["value"] or "").splitlines())
    label = str(item["label"])
    return [shared | {"text": line.cells["text"], "tags": [label], _LABEL: label} for line in lines]


def chosen(records: Iterator[Record], options: Options) -> Iterator[Record]:
    """Keep the blocks about the person. An agent also has some for its work, and for other people."""
    wanted = {each.strip().lower() for each in (options.blocks or "").split(",")} - {""}
    labels: dict[str, bool] = {}
    for (number, label), lines in groupby(records, lambda each: (each.number, each.cells.pop(_LABEL, None))):
        if label is None:
            yield from lines
            continue
        labels[label] = bool(wanted & _names(label)) if wanted else _is_the_persons(label)
        if labels[label]:
            yield from lines
        elif not wanted and not _is_the_agents(label):
            message = _("This block is not labelled human or user. To take it, name its label under blocks.")
            yield Record(number, {}, Fault("other_block", message))
    if labels and (not any(labels.values()) or wanted.difference(*map(_names, labels))):
        message = _("Name the blocks that are about the person, among: %s.")
        listed = (columns.presentable(label)[:60] for label in islice(labels, _LABELS_SHOWN))
        raise Unreadable("unknown_block", message % ", ".join(listed), "blocks")


def _names(label: str) -> set[str]:
    """A label is a path, and naming a folder takes all that is in it."""
    return set(accumulate(label.lower().split("/"), "{}/{}".format))


def _is_the_persons(label: str) -> bool:
    return not _is_the_agents(label) and any(map(_THE_PERSONS.fullmatch, label.lower().split("/")))


def _is_the_agents(label: str) -> bool:
    return any(part in _THE_AGENTS_OWN or part.endswith("persona") for part in label.lower().split("/"))


def _is_block(item: dict[str, Any]) -> bool:
    return "label" in item and "value" in item
