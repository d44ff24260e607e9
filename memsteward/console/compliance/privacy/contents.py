"""The pages of a request that show private text. Each needs a grant of access."""

from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from governance.grants import granting
from governance.people.folding import fold
from governance.permissions import Permission
from memories.models import Memory
from memories.versions import held
from memories.vocabulary import Outcome
from memsteward.console.compliance.privacy.fields import Lines
from memsteward.console.core.frame import StaffRequest, render_confirmation, staff_page
from memsteward.console.core.names import Names
from memsteward.web import searches
from memsteward.web.downloads import package_download
from memsteward.web.forms import Form, MemoryText, render_form
from memsteward.web.pages import FORM, POST
from memsteward.web.paging import Page, page_of
from workflows.compliance.privacy import corrections, gathering, mentions
from workflows.compliance.privacy.packages import downloads
from workflows.compliance.requests.access import access_request
from workflows.models.packages import Mention

_PAGE_SIZE = 30

_CORRECTED = {
    Outcome.STORED: (messages.SUCCESS, gettext_lazy("The memory is corrected.")),
    Outcome.DUPLICATE: (messages.INFO, gettext_lazy("The memory says that already, so nothing changed.")),
    Outcome.PENDING_CONSENT: (
        messages.WARNING,
        gettext_lazy(
            "The correction waits for the person’s consent. Until then, the earlier wording stands."
        ),
    ),
    Outcome.PENDING_REVIEW: (
        messages.WARNING,
        gettext_lazy(
            "The correction waits for the person to accept it. Until then, the earlier wording stands."
        ),
    ),
}


class MentionForm(Form):
    decision = forms.ChoiceField(choices=Mention.Decision.choices, widget=forms.HiddenInput)
    hide = Lines(
        label=gettext_lazy("Passages to black out"),
        required=False,
        help_text=gettext_lazy(
            "One to a line, such as other people’s names. Each is hidden wherever it stands."
        ),
    )


class CorrectionForm(Form):
    text = MemoryText(label=gettext_lazy("What it should say"))


@staff_page(Permission.REQUESTS_WRITE)
def mentions_found(request: StaffRequest, id: UUID) -> HttpResponse:
    actor, shown = request.actor, access_request(request.actor, id)
    page = page_of(mentions.visible_mentions(actor, id), request.GET.get("cursor"), _PAGE_SIZE, "created_at")
    readings = mentions.read(actor, shown, page.rows)
    names = Names(actor, [each.owner_id for each in page.rows])
    context = {
        "shown": shown,
        "page": page,
        "readings": [
            (each, _whose(names, each), bool(granting.live_grant(actor, each.mention.owner_id)))
            for each in readings
        ],
        "undecided": gathering.undecided(shown),
    }
    return render(request, "console/compliance/privacy/mentions.html", context)


@staff_page(Permission.REQUESTS_WRITE, FORM)
def decide_mention(request: StaffRequest, id: UUID, mention: UUID) -> HttpResponse:
    """The list posts here for a plain decision. Redacting needs the form."""
    actor, form = request.actor, MentionForm(request, initial={"decision": Mention.Decision.REDACT})
    row = mentions.access_mention(actor, id, mention)
    if form.is_valid():
        with form.showing_refusals():
            mentions.decide(actor, id, mention, **form.cleaned_data)
            response = redirect("console:mentions", id)
            response["Location"] += f"?{request.GET.urlencode()}#mention-{mention}"
            return response
    (reading,) = mentions.read(actor, access_request(actor, id), [row])
    return render_form(
        request,
        "console/compliance/privacy/quoting.html",
        form,
        quote=reading.as_given,
        title=_("Redact a mention"),
        verb=_("Redact"),
    )


@staff_page(Permission.REQUESTS_WRITE, POST)
def leave_out_rest(request: StaffRequest, id: UUID) -> HttpResponse:
    mentions.leave_out_rest(request.actor, id)
    return redirect("console:mentions", id)


@staff_page(Permission.REQUESTS_WRITE, POST)
def release(request: StaffRequest, id: UUID) -> HttpResponse:
    gathering.release(request.actor, id)
    return redirect("console:request", id)


@staff_page(Permission.REQUESTS_WRITE, POST)
def package(request: StaffRequest, id: UUID) -> StreamingHttpResponse:
    return package_download(downloads.of_request(request.actor, id))


@staff_page(Permission.REQUESTS_WRITE, FORM)
def memories(request: StaffRequest, id: UUID) -> HttpResponse:
    shown, query = access_request(request.actor, id), searches.words(request)
    page: Page[Memory] | None = None
    if shown.subject_id and granting.live_grant(request.actor, shown.subject_id):
        theirs = corrections.correctable(request.actor, shown)
        if query:
            page = Page(
                [each for each in theirs if fold(query) in fold(each.shown.content.text)][:100],
                None,
            )
        else:
            page = page_of(theirs, request.GET.get("cursor"), _PAGE_SIZE)
    return render(
        request, "console/compliance/privacy/memories.html", {"shown": shown, "page": page, "query": query}
    )


@staff_page(Permission.REQUESTS_WRITE, FORM)
def correct(request: StaffRequest, id: UUID, memory: UUID) -> HttpResponse:
    form = CorrectionForm(request)
    if form.is_valid():
        with form.showing_refusals():
            admission = corrections.correct(request.actor, id, memory, form.cleaned_data["text"])
            if form.accepts(admission):
                messages.add_message(request, *_CORRECTED[admission.outcome])
                return redirect("console:request_memories", id)
    form.initial["text"] = quote = _text(request, id, memory)
    return render_form(
        request,
        "console/compliance/privacy/quoting.html",
        form,
        quote=quote,
        title=_("Correct a memory"),
        verb=_("Correct it"),
    )


@staff_page(Permission.REQUESTS_WRITE, FORM)
def remove(request: StaffRequest, id: UUID, memory: UUID) -> HttpResponse:
    if request.method == "POST":
        corrections.remove(request.actor, id, memory)
        kept = _("The memory is deleted. A hold keeps its text, out of every agent’s reach.")
        messages.success(request, kept if held.is_held(memory) else _("The memory is deleted."))
        return redirect("console:request_memories", id)
    consequence = _("It goes with all of its versions. This cannot be undone.")
    return render_confirmation(
        request, _("Delete this memory?"), consequence, _("Delete it"), quote=_text(request, id, memory)
    )


def _text(request: StaffRequest, request_id: UUID, memory_id: UUID) -> str:
    asked = access_request(request.actor, request_id)
    return corrections.access_correctable(request.actor, asked, memory_id).shown.content.text


def _whose(names: Names, reading: mentions.Reading) -> str:
    if reading.source is None:
        return ""
    memory = reading.source.memory
    return (
        names.audience(memory.scope, memory.owner_id) if memory.is_shared else names.person(memory.owner_id)
    )
