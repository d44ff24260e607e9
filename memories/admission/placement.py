"""Works out whose memory a write would be, and whether the actor may write there."""

from copy import copy
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from django.utils.translation import gettext as _

from governance.actors import Actor, AgentActor, StaffActor
from governance.errors import Forbidden, Invalid
from governance.models import Application, Purpose
from governance.models.base import found
from governance.people.context import Context
from governance.people.subjects import ensure_subject, erased_at, find_subject, named_in
from governance.people.teams import named_team
from governance.permissions import Permission
from governance.policy.purposes import purpose_for
from governance.tenancy import INSTALLATION_ID
from governance.vocabulary import Scope
from memories.admission.drafts import Address
from memories.models import Memory, Version


@dataclass(frozen=True)
class Place:
    scope: Scope
    purpose: Purpose
    subject_id: UUID | None  # None also for someone new, who is registered only if something is kept
    shared_owner_id: UUID | None = None
    erased_at: datetime | None = None  # of someone who is new only because they were erased

    @property
    def is_shared(self) -> bool:
        return self.scope != Scope.USER

    @property
    def owner_id(self) -> UUID:
        return found(self.shared_owner_id or self.subject_id)


def locate(actor: Actor, context: Context, address: Address) -> Place:
    if isinstance(actor, StaffActor) and address.scope == Scope.USER:
        raise Forbidden(_("Staff cannot write a person’s private memories."), code="private")
    if address.subject is None and actor.subject_id is None and not isinstance(actor, StaffActor):
        raise Invalid(
            "subject", _("Name the person whom this is about or, if it is shared, whom you work for.")
        )
    subject = named_in(actor, context, address.subject)
    owner_id = _shared_owner(actor, address)
    _require_own_team(actor, owner_id)
    subject_id = subject.id if subject else actor.subject_id
    erased = erased_at(actor, address.subject) if subject is None and address.subject is not None else None
    purpose = purpose_for(actor, address.purpose, context.purposes)
    return Place(address.scope, purpose, subject_id, owner_id, erased)


def person_behind(actor: Actor, memory: Memory, base: Version, subject: str | None) -> UUID | None:
    """Return whom a correction is about or, for a shared memory, whom the actor works for."""
    if not memory.is_shared:
        if subject is not None and getattr(find_subject(actor, subject), "id", None) != memory.owner_id:
            raise Invalid("subject", _("A memory cannot move to another person."))
        return memory.owner_id
    _require_own_team(actor, memory.owner_id)
    worked_for = ensure_subject(actor, subject).id if subject is not None else actor.subject_id
    if worked_for is None and isinstance(actor, AgentActor) and base.author_id == actor.id:
        return base.worked_for_id
    return worked_for


def place_of(actor: Actor, context: Context, memory: Memory, person_id: UUID | None) -> Place:
    """Return where a correction goes: a memory never moves to another owner or purpose."""
    # A global memory may carry a purpose that the editor's tenant does not have.
    purpose = copy(context.purposes.get(memory.purpose) or purpose_for(actor, None, context.purposes))
    purpose.slug = memory.purpose
    return Place(Scope(memory.scope), purpose, person_id, memory.owner_id if memory.is_shared else None)


def _require_own_team(actor: Actor, owner_id: UUID | None) -> None:
    if isinstance(actor, StaffActor) and not actor.covers(Permission.SHARED_WRITE, owner_id):
        raise Forbidden(_("A reviewer can propose memories only for their own teams."), code="not_your_team")


def _shared_owner(actor: Actor, address: Address) -> UUID | None:
    if (address.scope == Scope.TEAM) != (address.team is not None):
        raise Invalid("team", _("The scope “team” needs a team, and no other scope takes one."))
    if address.application is not None and address.scope != Scope.APPLICATION:
        raise Invalid("application", _("Only the scope “application” takes an application."))
    if actor.tenant_id == INSTALLATION_ID and address.scope != Scope.GLOBAL:
        raise Invalid("scope", _("The installation holds only global memories."))
    match address.scope:
        case Scope.TEAM:
            return named_team(address.team or "").id
        case Scope.APPLICATION:
            return _application(actor, address.application)
        case Scope.TENANT:
            return actor.tenant_id
        case Scope.GLOBAL:
            return INSTALLATION_ID
    return None


def _application(actor: Actor, slug: str | None) -> UUID:
    if isinstance(actor, AgentActor) and slug is None:
        return actor.application_id
    application = Application.objects.filter(slug=slug).first()
    if application is None:
        raise Invalid("application", _("Name one of this organisation’s applications."))
    if isinstance(actor, AgentActor) and application.id != actor.application_id:
        raise Forbidden(_("An agent can write only for its own application."), code="not_your_application")
    return application.id
