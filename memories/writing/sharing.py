"""Offering a private memory to a team. The team gets a copy, once the person has agreed and staff approve."""

from dataclasses import replace
from uuid import UUID

from django.utils.translation import gettext as _

from governance.actions import action
from governance.actors import Actor, AgentActor, PersonActor
from governance.errors import Invalid
from governance.models import Subject
from governance.models.base import found
from governance.people import consents, owners
from governance.people.teams import teams_of
from governance.permissions import Permission
from governance.policy.purposes import all_purposes
from governance.vocabulary import Scope
from memories.access.loaders import may_read, reachable
from memories.admission import candidates
from memories.admission.drafts import Address, Draft
from memories.content import Content
from memories.lifecycle import deletion
from memories.models import Version
from memories.review import waiting
from memories.vocabulary import Kind, Outcome, Status
from memories.writing import writes
from memories.writing.outcomes import Admission


@action(Permission.MEMORIES_WRITE)
def share(actor: Actor, memory_id: UUID, team: str) -> Admission:
    """When the person asks for it themselves, that is their agreement."""
    memory = found(reachable(actor).filter(id=memory_id, scope=Scope.USER, status=Status.ACTIVE).first())
    version = found(
        memory.shown if not memory.is_quarantined and may_read(actor, memory, memory.shown) else None
    )
    if not teams_of(memory.owner_id).filter(slug=team).exists():
        raise Invalid("team", _("Choose one of the person’s own teams."))
    address = Address(
        subject=Subject.objects.get(id=memory.owner_id).external_id,
        scope=Scope.TEAM,
        team=team,
        purpose=memory.purpose,
    )
    # Only the words go: the key, tags and metadata were never shown as being shared.
    source = candidates.repeatable_source(actor, version)
    draft = Draft(
        Content(version.content.text), source, Kind(version.kind), standing=False, derived_from=(memory.id,)
    )
    owners.lock(memory.owner_id)  # a person is always locked before what they share
    admission = writes.remember(actor, address, draft)
    offers = waiting.waiting_for(memory.owner_id).filter(memory__in=[admission.memory_id])
    if isinstance(actor, PersonActor) and (offer := offers.first()):
        waiting.accept(actor, offer.memory_id, offer.number)
        return replace(admission, outcome=Outcome.PENDING_REVIEW)
    return admission


@action(Permission.CONSENTS_WRITE)
def stop_sharing(actor: Actor, memory_id: UUID) -> None:
    """Take back an agreement. What rested on it is deleted, with any later wording of it."""
    agreed = Version.objects.filter(memory_id=memory_id, needed_agreement=True, memory__head__isnull=False)
    if actor.subject_id:
        agreed = agreed.filter(worked_for_id=actor.subject_id)
    if isinstance(actor, AgentActor):
        agreed = agreed.filter(memory__purpose__in=actor.purposes)
    owner = owners.lock(found(agreed.first()).owner_id)
    version = found(agreed.select_related("memory").order_by("-number").first())
    purpose = all_purposes()[version.memory.purpose]
    consents.keep_record(
        actor, found(version.worked_for_id), purpose, consents.Act.UNSHARED, memory_id=memory_id
    )
    deletion.remove_versions(actor, owner, list(agreed.values_list("id", flat=True)))
