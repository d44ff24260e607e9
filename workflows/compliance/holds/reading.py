"""Reading what a hold keeps. This is the only way to the text of a deleted memory."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from django.db.models import Q
from django.utils import timezone

from audit.vocabulary import Action
from governance.actions import action
from governance.actors import Actor
from governance.events import record
from governance.grants.reveals import Shown, reveal_if_granted
from governance.models import Agent, Hold, Staff
from governance.permissions import Permission
from governance.tenancy import INSTALLATION_ID, within
from memories.content import Content
from memories.models import Memory, Version
from memories.versions import held
from memories.vocabulary import Awaits


@dataclass(frozen=True)
class Wording:
    version: Version
    content: Content | None  # None where the reader's access does not cover it


@dataclass(frozen=True)
class Kept:
    memory: Memory
    wordings: list[Wording]

    @property
    def state(self) -> str:
        if self.memory.deleted_at:
            return "deleted"
        return "expired" if self.memory.expires_at <= timezone.now() else "in_use"


def count(hold: Hold) -> int:
    total = 0
    for home in held.homes():
        with within(home):
            total += held.kept_by(hold).count()
    return total


@action(Permission.REQUESTS_READ)
def read(actor: Actor, hold: Hold, memories: Sequence[Memory]) -> list[Kept]:
    """Private text needs a grant of access to its person, and each reading of it is a recorded look."""
    readers: dict[UUID, Actor] = {}
    wordings = defaultdict(list)
    for version in _versions(actor, memories):
        readable = hold.released_at is None and actor.can(Permission.HOLDS_WRITE)
        if readable and (person := _private_to(version)):
            if person not in readers:
                readers[person] = reveal_if_granted(actor, person, Shown.HELD, hold)
            reader = readers[person]
            readable = reader.sees(person) and (reader.sees_special_categories or not version.is_special)
        wordings[version.memory_id].append(Wording(version, version.content if readable else None))
    if shown := [key for key, each in wordings.items() if any(wording.content for wording in each)]:
        record(actor, Action.HOLD_READ, hold, subject_id=hold.subject_id, memories=shown)
    return [Kept(memory, wordings[memory.id]) for memory in memories]


def _versions(actor: Actor, memories: Sequence[Memory]) -> list[Version]:
    """Of a global memory, leave out what another tenant has proposed and no one has approved."""
    versions = Version.objects.filter(memory__in=memories).select_related("memory").defer("embedding")
    found = list(versions.order_by("-number"))
    if any(memory.tenant_id != actor.tenant_id for memory in memories):
        ours = [each for model in (Agent, Staff) for each in model.objects.values_list("id", flat=True)]
        with within(INSTALLATION_ID):
            found += versions.filter(Q(author_id__in=ours) | Q(served_from__isnull=False)).order_by("-number")
    return found


def _private_to(version: Version) -> UUID | None:
    """A proposal is still its person's until they have agreed to share it."""
    if version.memory.is_shared:
        return version.worked_for_id if Awaits.AGREEMENT in version.awaits else None
    return version.owner_id
