"""Enters a request in the register, whichever door it came through."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from django.utils import timezone
from django.utils.translation import gettext as _

from audit.vocabulary import Action
from governance import languages
from governance.actions import action
from governance.actors import Actor, AgentActor, PersonActor
from governance.errors import Conflict, Invalid
from governance.models import Subject
from governance.models.base import found
from governance.people import owners
from governance.people.identifiers import sure_forms
from governance.people.subjects import clean_id, find_subject, lookup_of
from governance.permissions import Permission
from governance.policy.purposes import all_purposes
from governance.portal.codes import clean_address
from workflows.compliance.requests import lifecycle, restriction, settings
from workflows.compliance.requests.access import FILE
from workflows.compliance.requests.deadlines import deadline
from workflows.compliance.requests.wording import clean
from workflows.models.privacy import PrivacyRequest

Type, Channel = PrivacyRequest.Type, PrivacyRequest.Channel

MAX_REFERENCE = 100
MAX_OPEN_PER_PERSON = 20
_PLAUSIBLE_YEARS = 10


@dataclass(frozen=True, kw_only=True)
class Filing:
    type: str
    subject: str | None = None  # a person in the portal need not name themselves
    regime: str | None = None
    received_on: date | None = None
    details: str = ""
    reference: str = ""
    purposes: Sequence[str] = ()
    contact: str = ""
    locale: str = ""  # by default, the language of the page or the call
    identity_verified: str = ""  # how whoever files it has made sure of who asks
    at_front_door: bool = False  # by someone who has shown the contact address to be theirs, and no more


@action(*FILE)
def receive(actor: Actor, filing: Filing) -> PrivacyRequest:
    """A request about someone unknown is entered too, and makes no person."""
    erasing = filing.type == Type.ERASURE
    if isinstance(actor, AgentActor):
        _require_permission(actor, filing)
    method = clean("identity_verified", filing.identity_verified)
    subject = _subject(actor, filing.subject)
    if subject:
        owners.lock(subject.id)
    request, details = _draft(actor, filing, subject), clean("details", filing.details)
    if isinstance(actor, PersonActor):
        theirs = PrivacyRequest.objects.filter(PrivacyRequest.OPEN, subject_id=actor.subject_id)
        if erasing and (earlier := theirs.filter(type=Type.ERASURE, channel=Channel.PORTAL).first()):
            return earlier
        if not erasing and theirs.count() >= MAX_OPEN_PER_PERSON:
            message = _("You have %d open requests. Wait for an answer, or cancel one.")
            raise Conflict(message % MAX_OPEN_PER_PERSON, code="too_many_requests")
        _as_from_the_portal(request)
    elif filing.at_front_door:
        request.channel, request.acknowledged_on = Channel.FRONT_DOOR, request.received_on
    if method:
        request.identity_confirmed_on = settings.current().today
    request.due_on = deadline(request.clock).due_on
    request.save()
    lifecycle.note(
        actor, request, lifecycle.Kind.RECEIVED, details, event=Action.REQUEST_RECEIVED, regime=request.regime
    )
    if method:
        lifecycle.note(actor, request, lifecycle.Kind.IDENTITY_CONFIRMED, method)
    if erasing and isinstance(actor, PersonActor):
        restriction.set_in_force(actor, request, True)
    return request


def draft(actor: Actor, filing: Filing) -> PrivacyRequest:
    """Check a filing, and return the request that it would make, unsaved."""
    clean("details", filing.details)
    return _draft(actor, filing, _subject(actor, filing.subject))


def _require_permission(actor: AgentActor, filing: Filing) -> None:
    asks_for_a_copy = filing.type in {Type.ACCESS, Type.PORTABILITY}
    if filing.identity_verified and not asks_for_a_copy:
        raise Invalid("identity_verified", _("A key can vouch only for an access or a portability request."))
    if filing.identity_verified or (asks_for_a_copy and actor.can(Permission.REQUESTS_ACCESS)):
        actor.require(Permission.REQUESTS_ACCESS)
    else:
        actor.require(Permission.SUBJECTS_ERASE if filing.type == Type.ERASURE else Permission.CONSENTS_WRITE)


def name_person(
    actor: Actor, request: PrivacyRequest, external_id: str | None, subject: Subject | None
) -> None:
    """`external_id` is what the request says, and `subject` whoever has that id."""
    given = None if external_id is None else lookup_of(actor, external_id)
    request.subject_id = subject.id if subject else None
    request.lookup = bytes(subject.lookup) if subject else found(given)
    if subject is None:
        # So that another spelling of their address finds the request, and is refused after an erasure.
        kind, form = sure_forms(clean_id(found(external_id))).popitem()
        given = lookup_of(actor, form, kind)
    request.given_lookup = None if given == request.lookup else given
    request.stranger = None if subject else clean_id(external_id or "")


def plausible(received_on: date) -> date:
    if abs(received_on.year - settings.current().today.year) > _PLAUSIBLE_YEARS:
        raise Invalid("received_on", _("Check the year: it is over %d years away.") % _PLAUSIBLE_YEARS)
    return received_on


def _subject(actor: Actor, external_id: str | None) -> Subject | None:
    if external_id is not None:
        return find_subject(actor, external_id)
    if actor.subject_id is None:
        raise Invalid("subject", _("Name the person whose request this is."))
    return found(Subject.objects.filter(id=actor.subject_id).first())


def _draft(actor: Actor, filing: Filing, subject: Subject | None) -> PrivacyRequest:
    desk = settings.current()
    if filing.purposes and filing.type != Type.OBJECTION:
        raise Invalid("purposes", _("Only an objection names purposes."))
    if not set(filing.purposes) <= set(all_purposes()):
        raise Invalid("purposes", _("Choose among: %s.") % ", ".join(all_purposes()))
    request = PrivacyRequest(
        type=filing.type,
        channel=Channel.API if isinstance(actor, AgentActor) else Channel.STAFF,
        filed_by_id=actor.id,
        contact=clean_address("contact", filing.contact) if filing.contact.strip() else None,
        language=languages.spoken(filing.locale) or languages.current(),
        reference=clean("reference", filing.reference, limit=MAX_REFERENCE),
        purposes=sorted(set(filing.purposes)),
        regime=filing.regime or desk.regime,
        calendar=desk.calendar,
        received_on=plausible(filing.received_on or desk.today),
        remind_at=timezone.now(),
    )
    name_person(actor, request, filing.subject, subject)
    return request


def _as_from_the_portal(request: PrivacyRequest) -> None:
    """The host vouched for the person by making their link, and the next page acknowledges the request."""
    desk = settings.current()
    request.channel = Channel.PORTAL
    request.received_on = request.acknowledged_on = request.identity_confirmed_on = desk.today
    if request.is_erasure and not desk.erasure_waits_for_staff:
        request.runs_at = timezone.now() + timedelta(hours=desk.grace_hours)
