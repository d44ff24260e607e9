"""The one way by which staff come to see a person's private content.

A staff actor reaches nothing private. `reveal` returns one that does, and records the look as it does so. A
page that forgets to call it therefore shows nothing, instead of showing something unrecorded.
"""

from dataclasses import replace
from typing import TypeVar
from uuid import UUID

from django.db.models import Model, QuerySet, TextChoices
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from audit.models import Event
from audit.vocabulary import Action
from governance.actors import Actor, GrantInUse, PersonActor
from governance.errors import Forbidden
from governance.events import NewEvent, record_whatever_follows
from governance.grants import trail
from governance.grants.granting import live_grant
from governance.models.grants import AccessGrant

A = TypeVar("A", bound=Actor)


class Shown(TextChoices):
    """What was looked at. The labels complete "looked at …"."""

    MEMORIES = "memories", gettext_lazy("memories")
    TRACES = "traces", gettext_lazy("what an assistant asked and was told")
    SESSIONS = "sessions", gettext_lazy("a conversation")
    RUNS = "runs", gettext_lazy("a task that an assistant worked on")
    PACKAGE = "package", gettext_lazy("a copy of all the data")
    REQUEST = "request", gettext_lazy("a privacy request")
    HELD = "held", gettext_lazy("what the law requires us to keep")
    IMPORT = "import", gettext_lazy("imported data")
    EVIDENCE = "evidence", gettext_lazy("evidence for an audit")


def reveal(
    actor: A, subject_id: UUID, shown: Shown, resource: Model | None = None, special: bool = False
) -> A:
    """Return the actor with a grant for the person, or refuse. `special` is for what cannot be screened."""
    grant = live_grant(actor, subject_id)
    if grant is None:
        message = _("This is private. Ask for access to this person first, and give your reason.")
        raise Forbidden(message, code="private", resource=("subject", subject_id))
    if special and not grant.includes_special:
        message = _("This may hold special categories, so a second person has to approve your access.")
        raise Forbidden(message, code="special_categories", resource=("subject", subject_id))
    return _look(actor, grant, shown, resource)


def reveal_if_granted(
    actor: A, subject_id: UUID | None, shown: Shown, resource: Model | None = None, special: bool = False
) -> A:
    """For what has something to show either way. Without a grant, the actor comes back as it is."""
    grant = live_grant(actor, subject_id) if subject_id else None
    if grant is None or (special and not grant.includes_special):
        return actor
    return _look(actor, grant, shown, resource)


def under(actor: A, grant: AccessGrant) -> A:
    """Act under a grant without recording a look: for a change that shows nothing and has its own event."""
    return replace(actor, grant=GrantInUse(grant.id, grant.subject_id, grant.includes_special))


def looks(actor: Actor) -> QuerySet[Event]:
    """Return the staff look-ups that concern the person or, for staff, the whole tenant."""
    if isinstance(actor, PersonActor):
        return trail.events_about(actor, Action.STAFF_LOOKED)
    return trail.visible_events(actor).filter(action=Action.STAFF_LOOKED)


def _look(actor: A, grant: AccessGrant, shown: Shown, resource: Model | None) -> A:
    look = NewEvent(
        Action.STAFF_LOOKED,
        resource,
        grant.subject_id,
        approval_id=grant.id,
        details={"purpose": grant.purpose, "shown": shown, "special": grant.includes_special},
    )
    # It is written when the request's transaction ends, however that ends, and so before any reply leaves.
    record_whatever_follows(actor, look)
    return under(actor, grant)
