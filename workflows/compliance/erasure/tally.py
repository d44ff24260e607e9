"""Counts of rows by table, under the names that previews and receipts give them."""

from collections import Counter
from collections.abc import Mapping

from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

OTHER = "other_rows"

# In the order in which they are shown. Tables that are not named here count as other rows.
_NAMES: dict[str, tuple[str, StrOrPromise]] = {
    "memories.Memory": ("memories", _("Private memories")),
    "memories.Version": ("versions", _("Wordings of those, old and new")),
    "shared": ("shared_memories", _("Shared memories")),
    "memories.Trace": ("traces", _("Questions that assistants asked")),
    "memories.Extraction": ("extractions", _("Conversations handed in to learn from")),
    "memories.Block": ("blocks", _("Things not to learn again")),
    "workflows.Session": ("sessions", _("Conversations")),
    "workflows.Turn": ("turns", _("Messages in those")),
    "workflows.Run": ("runs", _("Tasks that assistants worked on")),
    "workflows.ThreadCheckpoint": ("checkpoints", _("Saved states of tasks")),
    "workflows.ToolCall": ("tool_calls", _("Tool calls")),
    "workflows.Package": ("packages", _("Copies prepared for download")),
    "governance.ApiKey": ("keys", _("Keys bound to the person")),
    "governance.Alias": ("aliases", _("Other ids of the person")),
    OTHER: (OTHER, _("Other rows, such as links between these")),
}


def by_name(counts: Mapping[str, int]) -> dict[str, int]:
    named: Counter[str] = Counter(dict.fromkeys((name for name, _label in _NAMES.values()), 0))
    for table, count in counts.items():
        named[_NAMES.get(table, _NAMES[OTHER])[0]] += count
    return dict(named)


def has_content(named: Mapping[str, int]) -> bool:
    """Whether any of it was said by the person or remembered about them."""
    return any(count for name, count in named.items() if name not in {"packages", "keys", "aliases", OTHER})


def labelled(named: Mapping[str, int]) -> list[tuple[StrOrPromise, int]]:
    """Leave out what there is none of."""
    return [(label, named[name]) for name, label in _NAMES.values() if named.get(name)]
