"""A section for every other table that the inventory says holds a person's content.

So a new table is exported from the day that it is added, without a line being written here.
"""

from collections.abc import Iterator
from functools import partial
from uuid import UUID

from django.utils.text import capfirst
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from audit.columns import Column
from memories.models.memories import VectorField
from workflows import inventory
from workflows.compliance.privacy.packages import checkpoints, state
from workflows.compliance.privacy.packages.sections import Entry, Section, plain
from workflows.models.threads import ThreadPart

# These have sections of their own, or are the package itself.
COVERED = frozenset(
    {
        "governance.Alias",
        "governance.Subject",
        "memories.Version",
        "memories.Trace",
        "workflows.Copy",
        "workflows.Package",
        "workflows.PackagePart",
        "workflows.Statement",
    }
)
# Where a model's own name would tell a reader little.
_TITLES = {
    "memories.Block": gettext_lazy("Never to be learned again"),
    "memories.Extraction": gettext_lazy("Conversations that we learned from"),
    "workflows.MentionSearch": gettext_lazy("Names that we searched for"),
}
_BATCH = 50  # a row can be as large as a checkpoint
_OURS_ALONE = {"tenant", "subject", "owner"}


def sections(subject_id: UUID) -> Iterator[Section]:
    for table in inventory.tables():
        if table.person and table.content and table.label not in COVERED:
            model = table.model
            # An embedding is the text over again, as numbers that no one can read.
            content = [field.name for field in table.content if not isinstance(field, VectorField)]
            name = str(_TITLES.get(table.label, model._meta.verbose_name_plural))
            yield Section(
                table.label.lower(),
                capfirst(name),
                _("Further records about you, as they are stored."),
                partial(_rows, table, content, {table.person: subject_id}),
                free_text=[*content, "decoded"] if issubclass(model, ThreadPart) else content,
                only_if_any=True,
                on_page=model not in state.SHOWN,
            )


def _rows(table: inventory.Table, content: list[str], theirs: dict[str, UUID]) -> Iterator[Entry]:
    evidence = table.columns(Column.EVIDENCE)
    rows = table.model._base_manager.filter(**theirs).order_by("created_at", "pk")
    for row in rows.iterator(_BATCH):
        entry = {name: plain(getattr(row, name)) for name in content} | {
            field.attname: getattr(row, field.attname) for field in evidence if field.name not in _OURS_ALONE
        }
        if isinstance(row, ThreadPart):
            entry["decoded"] = checkpoints.decode(row.data)
        yield entry
