"""A person's memories by their keys, which is how key-value stores and file systems address them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from governance.actions import action
from governance.actors import AgentActor
from governance.errors import Invalid
from governance.people import owners
from governance.people.subjects import find_subject
from governance.permissions import Permission
from governance.policy.purposes import purpose_for
from memories.access.loaders import reachable, snapshots_for
from memories.lifecycle import deletion
from memories.models import Memory
from memories.search import filtering
from memories.versions import transitions


@dataclass(frozen=True, kw_only=True, repr=False)
class Lookup:
    subject: str | None = None
    purpose: str | None = None
    key: str | None = None
    prefix: str | None = None


def readable(actor: AgentActor, lookup: Lookup, value: Mapping[str, Any]) -> QuerySet[Memory]:
    """Leave out all that the agent may not read: even a match would give away part of its key."""
    actor.require(Permission.MEMORIES_READ)
    filtering.check(value, "value")
    snapshots = snapshots_for(actor, list(_matching(actor, _person(actor, lookup), lookup)))
    matches = [
        each.id for each in snapshots if each.content and filtering.satisfies(each.content.value, value)
    ]
    return reachable(actor).filter(id__in=matches)


@action(Permission.MEMORIES_DELETE)
def delete_keyed(actor: AgentActor, lookup: Lookup) -> int:
    """Delete the matches, whatever their status."""
    subject_id = _person(actor, lookup)
    if subject_id is None:
        return 0
    owner = owners.lock(subject_id)
    if matches := _matching(actor, subject_id, lookup):
        deletion.forget_locked(actor, owner, matches)
    return len(matches)


def _person(actor: AgentActor, lookup: Lookup) -> UUID | None:
    if bool(lookup.key) == bool(lookup.prefix):
        raise Invalid("key", _("Give either a key or a prefix."))
    if lookup.subject is None and actor.subject_id is None:
        raise Invalid("subject", _("Name the person whose memories these are."))
    if lookup.subject is None:
        return actor.subject_id
    subject = find_subject(actor, lookup.subject)
    return subject.id if subject else None


def _matching(actor: AgentActor, subject_id: UUID | None, lookup: Lookup) -> list[Memory]:
    purpose = purpose_for(actor, lookup.purpose).slug
    if subject_id is None:
        return []
    keyed = reachable(actor).filter(owner_id=subject_id, purpose=purpose, key_digest__isnull=False)
    if lookup.prefix:
        # Keys are encrypted, so only a whole one can be looked up in the database.
        return [each for each in keyed if (each.shown.content.key or "").startswith(lookup.prefix)]
    return list(keyed.filter(key_digest=transitions.key_digest(subject_id, purpose, lookup.key)))
