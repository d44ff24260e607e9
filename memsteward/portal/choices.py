from collections import Counter
from dataclasses import dataclass
from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from governance import consents
from governance.choices import Choices, Stance, choices_of
from governance.errors import Invalid
from governance.models import Agent, Purpose
from governance.permissions import Permission
from governance.purposes import access_purpose, purposes_of
from governance.vocabulary import Category
from memories import blocks, consent
from memsteward.forms import Form
from memsteward.pages import POST
from memsteward.paging import page_of
from memsteward.portal.entry import PersonRequest, person_page
from memsteward.portal.holds import report_deletion


class ChoiceForm(Form):
    granted = forms.TypedChoiceField(choices=[("yes", ""), ("no", "")], coerce=lambda answer: answer == "yes")
    category = forms.ChoiceField(choices=Category, required=False)


@dataclass(frozen=True)
class Section:
    """One purpose, with what saying no to it or to each category would delete."""

    purpose: Purpose
    stance: Stance
    in_force: bool
    count: int
    allowed: list[tuple[Category, int]]
    others: list[Category]


def _section(subject_id: UUID, choices: Choices, purpose: Purpose) -> Section:
    stance = choices.on(purpose.slug)
    heads = [
        each
        for each in consent.affected_by_withdrawal(subject_id, purpose.slug, ())
        if each.memory.head_id == each.id
    ]
    counts = Counter(name for version in heads for name in version.categories or ())
    allowed = [(each, counts[each]) for each in Category if each in stance.categories]
    others = [each for each in Category if each not in stance.categories]
    return Section(purpose, stance, choices.cover(purpose, ()), len(heads), allowed, others)


@person_page()
def choices(request: PersonRequest) -> HttpResponse:
    chosen = choices_of(request.actor.subject_id)
    context = {
        "choices": chosen,
        "blocks": blocks.visible_blocks(request.actor).defer("embedding").order_by("-created_at"),
        "sections": [
            _section(request.actor.subject_id, chosen, purpose) for purpose in purposes_of(request.actor)
        ],
        "page": page_of(consents.visible_records(request.actor), request.GET.get("cursor"), 10),
    }
    return render(request, "portal/choices.html", context)


@person_page(POST)
def choose(request: PersonRequest, slug: str) -> HttpResponse:
    purpose, form = access_purpose(slug), ChoiceForm(request)
    if not form.is_valid():
        raise Invalid("granted", _("The form was incomplete. Go back and try again."))
    granted, category = form.cleaned_data["granted"], form.cleaned_data["category"]
    categories = [category] if category else []
    affected = consent.affected_by_withdrawal(request.actor.subject_id, purpose.slug, categories)
    record = consent.choose(request.actor, None, purpose.slug, granted, categories)
    if granted or not affected:
        messages.success(request, _("Saved."))
    else:
        done = _("Done. Assistants have stopped using those memories, and we are deleting them.")
        report_deletion(request, done)
    return redirect("portal:receipt", record.id)


@person_page(POST)
def set_pause(request: PersonRequest, what: str) -> HttpResponse:
    consent.set_pauses(request.actor, None, **{what: request.POST.get("paused") == "yes"})
    messages.success(request, _("Saved."))
    return redirect("portal:choices")


@person_page()
def receipt(request: PersonRequest, id: UUID) -> HttpResponse:
    record = consents.access_record(request.actor, id)
    readers = Agent.objects.filter(
        purposes__contains=[record.notice.purpose.slug], permissions__contains=[Permission.MEMORIES_READ]
    )
    relay = Agent.objects.filter(id__in=[record.relayed_by_id]).first()
    return render(
        request,
        "portal/receipt.html",
        {"record": record, "readers": readers.order_by("name"), "relay": relay},
    )


@person_page(POST)
def unblock(request: PersonRequest, id: UUID) -> HttpResponse:
    blocks.unblock(request.actor, id)
    messages.success(request, _("Removed from the list. An assistant may learn it again."))
    return redirect("portal:choices")
