"""Emails a person about their request, and drops their address once it has served."""

import smtplib
from collections.abc import Callable
from datetime import timedelta
from uuid import UUID

from django.conf import settings as site
from django.core.mail import EmailMessage
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from audit.vocabulary import Action
from governance import jobs, languages
from governance.actions import action
from governance.actors import Actor, SystemActor
from governance.errors import Conflict
from governance.events import record
from governance.models import Job, Subject
from governance.models.base import found
from governance.permissions import Permission
from workflows.compliance.erasure import links
from workflows.compliance.privacy import following, handling, replies
from workflows.compliance.privacy.packages import storage
from workflows.compliance.requests.access import locked, locked_request
from workflows.models.letters import Letter
from workflows.models.privacy import PrivacyRequest

Status = Letter.Status

_PAUSES = [timedelta(minutes=each) for each in (1, 5, 30, 120, 720)]  # between tries
_UNSENT_FOR = timedelta(days=30)  # an address waits this long for a letter that could not be sent


def text_of(request: PrivacyRequest) -> str:
    """Return the letter as it would go out now, in the request's language."""
    with languages.speaking(request.language):
        return replies.letter(request, _way_on(request))


def preview(request_id: UUID, step: Callable[[], object]) -> str:
    """Return the letter that would follow a step, which is then taken back."""
    with transaction.atomic():
        step()
        text = text_of(locked(request_id))
        transaction.set_rollback(True)
    return text


def _way_on(request: PrivacyRequest) -> str:
    if not request.contact:
        return ""
    url = site.SITE_URL + links.letter_path(request)
    if storage.package_of(request):
        if following.may_fetch(request):
            return _("Download it here. We will email you a code first: %s") % url
        return _("Open your memories from our app, and download it under Your data.")
    return _("You can answer here: %s") % url if request.clarification_asked_on else ""


def anything_due() -> bool:
    return _due().exists() or _served().exists()


@jobs.job_kind("requests.write", gettext_lazy("Email people about their requests"), sends_mail=True)
def send_due(actor: SystemActor, job: Job) -> jobs.Progress:
    if letter := _due().order_by("created_at").first():
        _send(actor, letter)
    elif seen := _served().first():
        request = locked(seen.id)
        if _served().filter(id=request.id).update(contact=None):
            record(actor, Action.CONTACT_DROPPED, request, subject_id=request.subject_id)
    return jobs.Progress("sending", 1, int(anything_due()))


@action(Permission.REQUESTS_WRITE)
def send_again(actor: Actor, request_id: UUID) -> PrivacyRequest:
    request = locked_request(actor, request_id)
    if not (request.contact and site.EMAIL_HOST):
        raise Conflict(_("That needs a contact address and a mail server."), code="cannot_send")
    if not request.letters.filter(status=Status.WAITING).update(due_at=timezone.now()):
        Letter.objects.create(request=request)
    record(actor, Action.LETTER_QUEUED, request, subject_id=request.subject_id)
    return request


@action(Permission.REQUESTS_WRITE)
def mark_sent(actor: Actor, request_id: UUID) -> PrivacyRequest:
    """Record that an officer has sent the present letter themselves."""
    request = locked_request(actor, request_id)
    letter = request.letters.last()
    if letter is None or letter.status not in Letter.UNSENT:
        raise Conflict(_("No letter waits to be sent by hand."), code="nothing_to_send")
    _settle(actor, request, letter, Status.SENT_BY_HAND, text_of(request))
    return request


def _send(actor: SystemActor, letter: Letter) -> None:
    """The mail server can be slow, so no lock is held while it is spoken to."""
    request = letter.request
    # A letter says how things stand, so it makes those that still wait behind it needless.
    needless = list(
        request.letters.filter(status=Status.WAITING).exclude(id=letter.id).values_list("id", flat=True)
    )
    text, status = text_of(request), Status.SENT
    try:
        if request.contact and site.EMAIL_HOST:
            EmailMessage(_subject(request), text, to=[request.contact]).send()
        else:
            status = Status.BY_HAND
    except OSError as error:
        letter.tries, letter.problem = letter.tries + 1, _problem(error)
        gives_up = letter.problem == Letter.Problem.REFUSED or letter.tries > len(_PAUSES)
        status = Status.FAILED if gives_up else Status.WAITING
        letter.due_at = timezone.now() + _PAUSES[min(letter.tries, len(_PAUSES)) - 1]
    request = locked(request.id)
    Letter.objects.filter(id__in=needless).delete()
    _settle(actor, request, letter, status, text)


def _subject(request: PrivacyRequest) -> str:
    with languages.speaking(request.language):
        facts = {"number": request.number, "organisation": " ".join(request.tenant.name.split())}
        return _("Your privacy request %(number)s to %(organisation)s") % facts


def _problem(error: OSError) -> Letter.Problem:
    refusals = error.recipients.values() if isinstance(error, smtplib.SMTPRecipientsRefused) else ()
    if any(code >= 500 for code, _words in refusals):
        return Letter.Problem.REFUSED
    return Letter.Problem.DEFERRED if isinstance(error, smtplib.SMTPException) else Letter.Problem.UNREACHABLE


def _settle(actor: Actor, request: PrivacyRequest, letter: Letter, status: Letter.Status, text: str) -> None:
    letter.status, letter.text = status, text
    if status in {Status.SENT, Status.SENT_BY_HAND}:
        letter.sent_at, letter.problem = timezone.now(), ""
        if (
            request.is_open
            and not request.acknowledged_on
            and request.received_on <= found(letter.sent_at).date()
        ):
            handling.acknowledge(actor, request.id)
    letter.save()
    record(actor, Action.LETTER_SETTLED, request, subject_id=request.subject_id, status=status)


def _due() -> QuerySet[Letter]:
    return Letter.objects.filter(status=Status.WAITING, due_at__lte=timezone.now())


def _served() -> QuerySet[PrivacyRequest]:
    """Return the closed requests that have nothing left to tell or to hand over."""
    theirs = Letter.objects.filter(request=OuterRef("id"))
    later = Letter.objects.filter(request=OuterRef("request"), created_at__gt=OuterRef("created_at"))
    unsent = theirs.filter(
        ~Exists(later), status__in=Letter.UNSENT, created_at__gt=timezone.now() - _UNSENT_FOR
    )
    restricting = Subject.objects.filter(id=OuterRef("subject_id"), erased_at=None).exclude(restricted_by=[])
    still_restricts = Q(type=PrivacyRequest.Type.RESTRICTION, lifted_at=None) & Exists(restricting)
    return PrivacyRequest.objects.filter(contact__isnull=False, closed_at__isnull=False).exclude(
        Exists(theirs.filter(status=Status.WAITING))
        | Exists(unsent)
        | Exists(storage.live().filter(request=OuterRef("id")))
        | still_restricts
    )
