"""Moves a waiting version on, once something that it waited for has come."""

from audit.vocabulary import Action, Decision
from governance.actors import Actor
from governance.events import NewEvent, record_all
from governance.models import Owner
from memories.lifecycle import lineage, superseding
from memories.models import Version
from memories.versions import proposals, transitions
from memories.vocabulary import Awaits, Status


def clear(actor: Actor, owner: Owner, version: Version, *given: Awaits) -> None:
    memory = version.memory
    version.awaits = [each for each in version.awaits if each not in given]
    corrects = not version.awaits and transitions.rewords(memory, version)
    if memory.is_shared and Awaits.AGREEMENT not in version.awaits:
        version.expires_at = version.kept_until  # it no longer waits for the person
    if version.awaits:
        version.save()
        if memory.status != Status.ACTIVE:
            transitions.lead_with(memory, version, Awaits.status(version.awaits))
    else:
        transitions.serve(memory, version)
    transitions.save(owner, memory)
    for_staff = memory.is_shared and version.awaits == [Awaits.REVIEW]
    review = proposals.request_review(actor, owner, memory, version) if for_staff else None
    new_event = NewEvent(
        Action.MEMORY_ACCEPTED,
        memory,
        version.worked_for_id,
        Decision.HOLD if version.awaits else Decision.ALLOW,
        approval_id=review.id if review else None,
        details=memory.event_details | {"version": version.number},
    )
    record_all(actor, [new_event])
    if not version.awaits:
        superseding.finish_merges(actor, owner, version)
    if corrects:
        lineage.unsettle(actor, [memory.id])
