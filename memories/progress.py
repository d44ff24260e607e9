"""Moves a waiting version on, once something that it waited for has come."""

from audit.vocabulary import Action, Decision
from governance.actors import Actor
from governance.events import Happening, record_all
from governance.models import Owner
from memories import lineage, proposals, versions
from memories.conflicts import superseding
from memories.models import Version
from memories.vocabulary import Awaits, Status


def clear(actor: Actor, owner: Owner, version: Version, *given: Awaits) -> None:
    memory = version.memory
    version.awaits = [each for each in version.awaits if each not in given]
    corrects = not version.awaits and versions.rewords(memory, version)
    if memory.is_shared:
        version.expires_at = version.kept_until  # it no longer waits for the person
    if version.awaits:
        version.save()
        if memory.status != Status.ACTIVE:
            versions.lead_with(memory, version, Awaits.status(version.awaits))
    else:
        versions.serve(memory, version)
    versions.save(owner, memory)
    review = proposals.request_review(actor, owner, memory, version) if memory.is_shared else None
    happening = Happening(
        Action.MEMORY_ACCEPTED,
        memory,
        version.worked_for_id,
        Decision.HOLD if version.awaits else Decision.ALLOW,
        approval_id=review.id if review else None,
        details=memory.whereabouts | {"version": version.number},
    )
    record_all(actor, [happening])
    if not version.awaits:
        superseding.finish_merges(actor, owner, version)
    if corrects:
        lineage.unsettle(actor, [memory.id])
