"""What staff record while a request is open. Each of these can move its deadline."""

from datetime import date
from uuid import UUID

from django.utils import timezone
from django.utils.translation import gettext as _

from governance import languages
from governance.actions import action
from governance.actors import Actor
from governance.errors import Conflict, Invalid
from governance.models.base import found
from governance.people.subjects import lookup_of
from governance.permissions import Permission
from governance.portal.codes import clean_address
from workflows.compliance.privacy import candidates, gathering
from workflows.compliance.privacy.packages import storage
from workflows.compliance.requests import identity, lifecycle, matching, settings
from workflows.compliance.requests.access import FILE, locked_request
from workflows.compliance.requests.deadlines import deadline
from workflows.compliance.requests.intake import MAX_REFERENCE, plausible
from workflows.compliance.requests.lifecycle import Kind
from workflows.compliance.requests.reminders import next_reminder
from workflows.compliance.requests.timing import timing_of
from workflows.compliance.requests.wording import clean
from workflows.models.letters import Letter
from workflows.models.privacy import PrivacyRequest


@action(Permission.REQUESTS_WRITE)
def amend(
    actor: Actor,
    request_id: UUID,
    *,
    subject: str | None = None,
    received_on: date | None = None,
    regime: str | None = None,
    reference: str | None = None,
    contact: str | None = None,
    locale: str | None = None,
) -> PrivacyRequest:
    """Mend a slip in the entry. The history keeps what it said before, apart from the contact address."""
    request = _open(actor, request_id)
    before = _("Before: received on %(day)s, under %(regime)s.") % {
        "day": request.received_on.isoformat(),
        "regime": request.get_regime_display(),
    }
    request.received_on = plausible(received_on or request.received_on)
    request.regime = regime or request.regime
    if reference is not None:
        request.reference = clean("reference", reference, limit=MAX_REFERENCE)
    request.language = languages.spoken(locale) or request.language
    address = clean_address("contact", contact) if contact and contact.strip() else None
    if contact is not None and address != request.contact:
        # A check of who asks says nothing about an address that was given after it.
        request.contact, request.identity_confirmed_on = address, None
        request.contact_changes += 1
        before += " " + _("The contact address was changed.")
        Letter.objects.bulk_create([Letter(request=request)] if address else [])
    renames = subject is not None and not _is_named(actor, request, subject)
    if renames:
        candidates.rename(actor, request, found(subject))
        before += " " + _("It was under another id.")
    _keep(actor, request, Kind.AMENDED, before)
    if renames and matching.identify(actor, request):
        lifecycle.matched(actor, request)
    return request


@action(Permission.REQUESTS_WRITE)
def acknowledge(actor: Actor, request_id: UUID, on: date | None = None) -> PrivacyRequest:
    request = _open(actor, request_id)
    if request.acknowledged_on:
        raise Conflict(_("This request has been acknowledged already."), code="already_acknowledged")
    request.acknowledged_on = _day(request.received_on, on)
    return _keep(actor, request, Kind.ACKNOWLEDGED)


@action(Permission.REQUESTS_WRITE)
def ask_for_proof(actor: Actor, request_id: UUID, reason: str, on: date | None = None) -> PrivacyRequest:
    """For a reasonable doubt about who asks. Under the UK GDPR, the month starts when the proof comes."""
    request = _open(actor, request_id)
    if request.proof_asked_on:
        raise Conflict(_("Proof of identity has been asked for already."), code="already_asked")
    if request.has_started:
        raise lifecycle.too_late(request)
    if timing_of(request).is_overdue:
        message = _(
            "The deadline has passed, and asking for proof now cannot move it. Record a check instead."
        )
        raise Conflict(message, code="proof_too_late")
    request.proof_asked_on, request.identity_confirmed_on = _day(request.received_on, on), None
    request.runs_at = None
    return _keep(actor, request, Kind.PROOF_ASKED, clean("reason", reason, required=True))


@action(Permission.REQUESTS_WRITE)
def check_identity(
    actor: Actor, request_id: UUID, method: str, confirmed: bool = True, on: date | None = None
) -> PrivacyRequest:
    """Record a check of identity. A completed request takes one while its package can be fetched."""
    request = locked_request(actor, request_id)
    if not (request.is_open or storage.package_of(request)):
        raise lifecycle.too_late(request)
    day, method = _day(request.received_on, on), clean("method", method, required=True)
    was_in_doubt = identity.in_doubt(request)
    if not confirmed:
        # An erasure that may not be theirs waits for an officer.
        request.identity_confirmed_on = request.runs_at = None
    else:
        request.identity_confirmed_on = request.identity_confirmed_on or day
        # Only the first proof counts, so that checking again cannot buy time.
        if request.awaits_proof and day >= found(request.proof_asked_on):
            request.proof_received_on = day
    _keep(actor, request, Kind.IDENTITY_CONFIRMED if confirmed else Kind.IDENTITY_DOUBTED, method)
    if confirmed and was_in_doubt:
        gathering.resume(actor, request)
    return request


@action(Permission.REQUESTS_WRITE)
def ask_to_clarify(actor: Actor, request_id: UUID, question: str) -> PrivacyRequest:
    request = _open(actor, request_id)
    if request.clarification_asked_on:
        raise Conflict(_("An earlier question has not been answered yet."), code="already_asked")
    request.clarification_asked_on = settings.current().today
    return _keep(actor, request, Kind.ASKED, clean("question", question, required=True))


@action(*FILE)
def clarify(actor: Actor, request_id: UUID, answer: str, on: date | None = None) -> PrivacyRequest:
    """The person answers in the portal, or whoever heard from them passes it on."""
    request = _open(actor, request_id)
    asked_on = request.clarification_asked_on
    if asked_on is None:
        raise Conflict(_("No question waits for an answer."), code="not_asked")
    if asked_on <= request.due_on:  # a clock that has run out cannot be stopped
        request.paused_days += max((_day(asked_on, on) - asked_on).days, 0)
    request.clarification_asked_on = None
    return _keep(actor, request, Kind.CLARIFIED, clean("answer", answer, required=True))


@action(Permission.REQUESTS_WRITE)
def extend(actor: Actor, request_id: UUID, reason: str) -> PrivacyRequest:
    request = _open(actor, request_id)
    if request.extended_on:
        raise Conflict(_("A deadline can be extended only once."), code="already_extended")
    if request.clock.is_opt_out:
        message = _("Under the CCPA, an objection or a restriction cannot be extended.")
        raise Conflict(message, code="not_extendable")
    if timing_of(request).is_overdue:
        message = _("It is too late to extend: the person had to be told by %s.") % request.due_on.isoformat()
        raise Conflict(message, code="extension_too_late")
    request.extended_on = settings.current().today
    return _keep(actor, request, Kind.EXTENDED, clean("reason", reason, required=True))


@action(Permission.REQUESTS_WRITE)
def add_note(actor: Actor, request_id: UUID, note: str) -> PrivacyRequest:
    request = locked_request(actor, request_id)
    lifecycle.note(actor, request, Kind.NOTED, clean("note", note, required=True))
    return request


def _open(actor: Actor, request_id: UUID) -> PrivacyRequest:
    request = locked_request(actor, request_id)
    if not request.is_open:
        raise lifecycle.too_late(request)
    return request


def _is_named(actor: Actor, request: PrivacyRequest, external_id: str) -> bool:
    """A form sends back the id that it showed, which for a picked candidate is not the one that was given."""
    return lookup_of(actor, external_id) == bytes(request.lookup)


def _day(earliest: date, on: date | None) -> date:
    today = settings.current().today
    if on and not earliest <= on <= today:
        raise Invalid("on", _("Use a day from %s to today.") % earliest.isoformat())
    return on or today


def _keep(actor: Actor, request: PrivacyRequest, kind: Kind, words: str = "") -> PrivacyRequest:
    due_before = request.due_on
    if request.is_open:
        request.due_on = deadline(request.clock).due_on
    if request.due_on < due_before:
        request.remind_at = timezone.now()
    elif request.remind_at and request.remind_at > timezone.now():
        request.remind_at = next_reminder(request)
    request.save()
    lifecycle.note(actor, request, kind, words, due_on=request.due_on.isoformat())
    return request
