"""Putting a version in front of whoever reviews it: staff if it is shared, its person if not."""

from django.utils import timezone

from governance import policy, reviews
from governance.actors import Actor, StaffActor
from governance.models import Owner, Review
from governance.vault import keys
from memories.models import Memory, Version
from memories.versions import lifetimes, transitions
from memories.vocabulary import Awaits, State

KIND = "memory"


def request_review(actor: Actor, owner: Owner, memory: Memory, version: Version) -> Review:
    own_hand = isinstance(actor, StaffActor) and version.author_id == actor.id
    proposers = {version.worked_for_id, actor.user_id if isinstance(actor, StaffActor) and own_hand else None}
    return reviews.request_review(
        KIND, memory.id, version.id, owner, digest(memory, version), [who for who in proposers if who]
    )


def digest(memory: Memory, version: Version) -> str:
    parts = (version.id, memory.scope, memory.owner_id, memory.purpose, version.kept_until.timestamp())
    return keys.cipher(memory.owner_id).digest("review", version.content.as_json(), *map(str, parts)).hex()


def send_back(
    actor: Actor, owner: Owner, version: Version, reasons: list[str], awaits: Awaits = Awaits.REVIEW
) -> None:
    """Keep a current or waiting version from agents until it has been reviewed for these reasons too."""
    memory = version.memory
    version.held_for = sorted({*version.held_for, *reasons})
    version.awaits = sorted({*version.awaits, awaits})
    if version.state == State.CURRENT:
        if wait := lifetimes.longest_wait(policy.active().rules, version.awaits, shared=memory.is_shared):
            version.expires_at = min(version.expires_at, timezone.now() + wait)
        transitions.stop_serving(owner, version)
    version.save()
    transitions.save(owner, memory)
    if memory.is_shared and memory.pending_id == version.id and version.awaits == [Awaits.REVIEW]:
        request_review(actor, owner, memory, version)
