"""The things that an officer can do to a request. Each is a form whose fields go to one action."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from uuid import UUID

from django import forms
from django.conf import settings as site
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext
from django_stubs_ext import StrOrPromise

from governance.people.subjects import MAX_EXTERNAL_ID
from governance.permissions import Permission
from memories.review import consent
from memsteward.console.compliance.privacy.fields import Lines, PastDay, Words
from memsteward.console.compliance.privacy.queue import ParticularsForm
from memsteward.console.core.frame import StaffRequest, staff_page
from memsteward.web.forms import Form, render_form
from memsteward.web.pages import FORM
from workflows.compliance.privacy import answers, approval, candidates, handling, letters
from workflows.compliance.requests import access, identity, register, restriction, settings
from workflows.models.privacy import PrivacyRequest

Type = PrivacyRequest.Type

_READ_BY_THEM = gettext_lazy("The person reads this. It outlives an erasure, so keep personal details out.")
_FOR_STAFF = gettext_lazy("For staff. It outlives an erasure, so keep names and id numbers out.")
_REASON = {"reason": Words(label=gettext_lazy("Reason"), help_text=_READ_BY_THEM)}


@dataclass(frozen=True)
class Step:
    verb: StrOrPromise
    about: StrOrPromise
    act: Callable[..., PrivacyRequest]
    fields: Mapping[str, forms.Field] = field(default_factory=dict)
    is_final: bool = False
    reports: Callable[[PrivacyRequest], str] = lambda request: _("That is recorded.")


def _after_approval(request: PrivacyRequest) -> str:
    if request.awaits_match:
        return _("Nothing has started: first it has to be settled who is meant.")
    return _("The request has started.") if request.is_open else _("The request is completed.")


def _after_a_check(request: PrivacyRequest) -> str:
    if not identity.in_doubt(request):
        return _("That is recorded.")
    if request.is_erasure and request.has_started:
        return _("That is recorded. The erasure has begun, and cannot be stopped.")
    return _("That is recorded. Nothing is done or given out until a check passes.")


def _after_asking(request: PrivacyRequest) -> str:
    if request.contact and site.EMAIL_HOST:
        return _("That is recorded, and the letter below is being sent.")
    return _("That is recorded. Nothing is emailed, so send them the words below.")


STEPS = {
    "approve": Step(gettext_lazy("Approve"), "", approval.approve),
    "amend": Step(
        gettext_lazy("Correct the particulars"),
        gettext_lazy("The deadline is worked out again, and the history keeps what it said before."),
        handling.amend,
        ParticularsForm.base_fields,
    ),
    "acknowledge": Step(
        gettext_lazy("Record the acknowledgement"),
        gettext_lazy("Tell the person that you have their request. Its page has words to copy."),
        handling.acknowledge,
        {"on": PastDay(label=gettext_lazy("Sent on"))},
    ),
    "identity": Step(
        gettext_lazy("Record an identity check"),
        gettext_lazy(
            "A routine check moves no deadline. One that fails holds the request up until one passes."
        ),
        handling.check_identity,
        {
            "method": Words(label=gettext_lazy("How you checked"), help_text=_FOR_STAFF),
            "on": PastDay(label=gettext_lazy("On")),
            "confirmed": forms.BooleanField(label=gettext_lazy("It passed"), required=False, initial=True),
        },
        reports=_after_a_check,
    ),
    "proof": Step(
        gettext_lazy("Ask for proof of identity"),
        gettext_lazy(
            "Only with a reasonable doubt, and for no more than you need. Under the UK GDPR, the month "
            "then starts when the proof comes."
        ),
        handling.ask_for_proof,
        {
            "reason": Words(label=gettext_lazy("What you need"), help_text=_READ_BY_THEM),
            "on": PastDay(label=gettext_lazy("Asked on")),
        },
        reports=_after_asking,
    ),
    "ask": Step(
        gettext_lazy("Ask them to clarify"),
        gettext_lazy("They can answer in the portal. The clock stops only for access under the UK GDPR."),
        handling.ask_to_clarify,
        {"question": Words(label=gettext_lazy("Your question"), help_text=_READ_BY_THEM)},
        reports=_after_asking,
    ),
    "clarify": Step(
        gettext_lazy("Record their answer"),
        gettext_lazy("For an answer that reached you outside the portal."),
        handling.clarify,
        {"answer": Words(label=gettext_lazy("What they said")), "on": PastDay(label=gettext_lazy("On"))},
    ),
    "extend": Step(
        gettext_lazy("Extend the deadline"),
        gettext_lazy(
            "Once only: by two months, or 45 days under the CCPA. Tell the person before the deadline."
        ),
        handling.extend,
        _REASON,
    ),
    "notes": Step(
        gettext_lazy("Add a note"),
        "",
        handling.add_note,
        {"note": Words(label=gettext_lazy("Note"), help_text=_FOR_STAFF)},
    ),
    "complete": Step(
        gettext_lazy("Complete the correction"),
        gettext_lazy("This closes the request. Change the memories first."),
        answers.finish_correction,
        {"answer": Words(label=gettext_lazy("What you did"), help_text=_READ_BY_THEM)},
    ),
    "lift": Step(
        gettext_lazy("Give notice and lift"),
        gettext_lazy(
            "The portal tells the person at once, and a letter goes to the request’s address if it has one."
        ),
        restriction.give_notice,
        _REASON
        | {"days": forms.IntegerField(label=gettext_lazy("Days of notice"), initial=restriction.NOTICE_DAYS)},
    ),
    "send_again": Step(
        gettext_lazy("Send the letter again"),
        gettext_lazy("It is worded as things stand now."),
        letters.send_again,
        reports=lambda request: _("The letter is being sent."),
    ),
    "sent_by_hand": Step(
        gettext_lazy("Record that you sent the letter"),
        gettext_lazy("Copy it from the request’s page."),
        letters.mark_sent,
    ),
    "refuse": Step(
        gettext_lazy("Refuse the request"),
        gettext_lazy("The person is given your reason, and told how to complain. This cannot be undone."),
        answers.refuse,
        {
            "ground": forms.ChoiceField(label=gettext_lazy("Ground"), choices=PrivacyRequest.Ground.choices),
            **_REASON,
        },
        is_final=True,
    ),
    "cancel": Step(
        gettext_lazy("Cancel the request"),
        gettext_lazy(
            "For one that the person withdrew, or that was entered by mistake. It stays in the register."
        ),
        answers.cancel,
        _REASON,
        is_final=True,
    ),
}

_TOLD = {"proof", "ask", "extend", "complete", "refuse"}  # their letters can be read first

_SUBJECT = forms.CharField(
    label=gettext_lazy("The person’s id"),
    required=False,
    empty_value=None,
    max_length=MAX_EXTERNAL_ID,
    help_text=gettext_lazy(
        "If you change it, approvals and identity checks lapse, and we look for them afresh."
    ),
)
_NAMES = Lines(
    label=gettext_lazy("Other names to search for (optional)"),
    required=False,
    help_text=gettext_lazy(
        "One to a line. Their id, and names that they gave an assistant, are searched anyway."
    ),
)


@staff_page(Permission.REQUESTS_WRITE, FORM)
def take(request: StaffRequest, id: UUID, name: str) -> HttpResponse:
    shown, step = access.access_request(request.actor, id), STEPS[name]
    if name == "approve":
        if shown.is_erasure:
            return redirect("console:erasure", id)  # an erasure is approved from its preview
        if shown.awaits_match:
            return redirect("console:request", id)
        step = replace(_approval(shown), reports=_after_approval)
    particulars = {each: getattr(shown, each) for each in ("received_on", "regime", "reference", "contact")}
    particulars["locale"] = shown.language
    if name == "amend" and candidates.can_rename(shown):
        step = replace(step, fields={"subject": _SUBJECT, **step.fields})
        particulars["subject"] = register.names([shown])[id]
    form = type("StepForm", (Form,), dict(step.fields))(
        request, initial={"on": settings.current().today, **particulars}
    )
    letter = None
    if form.is_valid():
        act = partial(step.act, request.actor, id, **form.cleaned_data)
        with form.showing_refusals():
            if not (name in _TOLD and "preview" in request.POST):
                messages.success(request, step.reports(act()))
                return redirect("console:request", id)
            letter = letters.preview(id, act)
    return render_form(
        request,
        "console/compliance/privacy/step.html",
        form,
        shown=shown,
        step=step,
        title=step.verb,
        verb=step.verb,
        is_told=name in _TOLD,
        letter=letter,
    )


def _approval(shown: PrivacyRequest) -> Step:
    subject = access.subject_of(shown)
    if subject is None:
        return _for_a_stranger(shown)
    if shown.type == Type.OBJECTION:
        affected = [
            consent.affected_by_withdrawal(subject.id, slug, ()) for slug in approval.objected_to(shown)
        ]
        count = len({version.memory_id for versions in affected for version in versions})
        verb = ngettext("Stop, and delete %d memory", "Stop, and delete %d memories", count) % count
        about = _(
            "Agents stop remembering and using anything about them for these purposes. This cannot be undone."
        )
        return Step(verb, about, approval.approve, is_final=True)
    verb, about = {
        Type.ACCESS: (
            _("Gather their data"),
            _("A job also searches all other memories for mentions of them."),
        ),
        Type.PORTABILITY: (
            _("Make the export"),
            _("It holds what they gave you themselves, and no guesses."),
        ),
        Type.CORRECTION: (_("Start correcting"), _("You can then change or delete their memories.")),
        Type.RESTRICTION: (
            _("Restrict their data"),
            _("No agent gets or adds to their memories, and nothing of theirs is removed for its age."),
        ),
    }[Type(shown.type)]
    return Step(verb, about, approval.approve, {"names": _NAMES} if shown.type == Type.ACCESS else {})


def _for_a_stranger(shown: PrivacyRequest) -> Step:
    if shown.type == Type.ACCESS:
        about = _(
            "No one has this id. A job searches other people’s memories for it, and asks connected stores."
        )
        return Step(_("Search and answer"), about, approval.approve, {"names": _NAMES})
    if shown.type in {Type.OBJECTION, Type.RESTRICTION}:
        about = _("No one has this id yet. We keep it, so that their no applies when an agent meets them.")
        return Step(_("Keep it for when they appear"), about, approval.approve)
    about = _("No one has this id. We look once more, and the answer says where.")
    return Step(_("Search and answer"), about, approval.approve)
