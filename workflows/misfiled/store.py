"""A person's misfiled items as one more store, so that a request waits for them and reports on them."""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from governance import owners
from governance.actors import SystemActor
from memories import deletion, held
from memories.access import live
from workflows.connections.stores.protocol import Cursor, Held, Item, Limit, Page, Store
from workflows.misfiled import finding


@dataclass(frozen=True)
class MisfiledItems(Store):
    actor: SystemActor
    own_id: UUID | None

    def page(self, cursor: Cursor, subject: str | None) -> Page:
        """A label is only a sign of whose an item is, so each is marked as shared and an officer decides."""
        return Page(
            [
                Item(
                    str(memory.id),
                    subject,
                    memory.shown.content.text,
                    memory.shown.observed_at,
                    {"value": memory.shown.content.value},
                    created_at=min(memory.created_at, memory.shown.observed_at),
                    shared=True,
                )
                for memory in finding.items_of(self.actor, filter(None, [subject]), self.own_id)
            ]
        )

    def delete(self, subject: str) -> None:
        self.delete_items(subject, self.page(None, subject).items)

    def delete_items(self, subject: str, items: Sequence[Item]) -> None:
        doomed = live().filter(id__in=[each.id for each in items])
        locked = owners.lock_all(doomed.values_list("owner_id", flat=True))
        if doomed.filter(held.covered()).exists():
            raise Held
        for owner in locked.values():
            if theirs := list(doomed.filter(owner=owner)):
                deletion.delete_locked(self.actor, owner, theirs)

    def limits(self) -> list[Limit]:
        return [Limit.OTHER_KEY]
