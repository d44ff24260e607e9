"""Deciding each quarantined memory. The incident closes with the last."""

from collections import Counter
from collections.abc import Collection
from uuid import UUID

from django.utils import timezone

from audit.vocabulary import Action
from governance import owners, reviews
from governance.acting import action
from governance.actors import Actor
from governance.changes import assign
from governance.events import record
from governance.models import Owner
from governance.models.base import found
from governance.permissions import Permission
from memories import deletion, lineage, restrictions, versions
from memories.access import live
from memories.models import Memory, Version
from workflows.incidents.opening import visible_incidents
from workflows.models.incidents import IncidentItem

Outcome = IncidentItem.Outcome
DECISIONS = {"release": Outcome.RELEASED, "roll_back": Outcome.ROLLED_BACK, "delete": Outcome.DELETED}


@action(Permission.INCIDENTS_WRITE)
def decide(
    actor: Actor, incident_id: UUID, outcome: Outcome, item_ids: Collection[UUID] | None = None
) -> Counter[str]:
    """Decide these items, or all that remain. Count how they ended; "" is for those left undecided."""
    incident = found(visible_incidents(actor).select_for_update().filter(id=incident_id).first())
    undecided = incident.items.filter(outcome="")
    chosen = undecided if item_ids is None else undecided.filter(id__in=item_ids)
    results: Counter[str] = Counter()
    for item in chosen.select_related("memory").order_by("memory__owner_id"):
        owner = owners.lock(item.memory.owner_id)
        memory = live().filter(id=item.memory_id).first()
        assign(item, outcome=_carry_out(actor, owner, memory, item, outcome) if memory else Outcome.OVERTAKEN)
        results[item.outcome] += 1
    if not undecided.exists() and assign(incident, closed_at=incident.closed_at or timezone.now()):
        record(actor, Action.INCIDENT_CLOSED, incident)
    return results


def last_good_version(memory: Memory) -> Version | None:
    clean = memory.versions.filter(served_from__isnull=False, awaits=[], expires_at__gt=timezone.now())
    suspected = IncidentItem.objects.filter(memory=memory).exclude(outcome=Outcome.RELEASED)
    numbers = {number for each in suspected.values_list("numbers", flat=True) for number in each}
    return clean.exclude(number__in=numbers).order_by("-number").first()


def _carry_out(actor: Actor, owner: Owner, memory: Memory, item: IncidentItem, outcome: Outcome) -> str:
    if outcome == Outcome.DELETED and memory.shown == last_good_version(memory):
        outcome = Outcome.ROLLED_BACK  # it has been put right since, and only the suspect versions go
    if outcome == Outcome.DELETED:
        deletion.delete_locked(actor, owner, [memory])
        return outcome
    if outcome == Outcome.ROLLED_BACK and not _roll_back(actor, owner, memory, item):
        return ""
    if not IncidentItem.objects.filter(memory=memory, outcome="").exclude(id=item.id).exists():
        restrictions.set_quarantined(actor, owner, [live().get(id=memory.id)], False)
    return outcome


def _roll_back(actor: Actor, owner: Owner, memory: Memory, item: IncidentItem) -> bool:
    good = last_good_version(memory)
    if good is None:
        return False
    if good.id != memory.head_id:
        versions.append(memory, versions.copy_of(good, actor))
        versions.save(owner, memory)
        reviews.withdraw_reviews([memory.id])
        lineage.unsettle(actor, [memory.id])
    for suspect in memory.versions.filter(number__in=item.numbers):
        versions.discard(owner, suspect)
    record(
        actor,
        Action.MEMORY_ROLLED_BACK,
        memory,
        subject_id=memory.subject_id,
        version=good.number,
        **memory.whereabouts,
    )
    return True
