from collections import Counter
from dataclasses import dataclass
from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from governance.agents import registry
from governance.auth import authorisations
from governance.errors import Invalid
from governance.models import Purpose
from governance.people import consents
from governance.people.choices import Choices, Stance, choices_of
from governance.policy.purposes import access_purpose, purposes_of
from governance.vocabulary import Category
from memories.lifecycle import blocks
from memories.review import consent
from memsteward.portal.entry import PersonRequest, person_page
from memsteward.portal.outcomes import report_deletion
from memsteward.web.forms import Form
from memsteward.web.pages import FORM, POST
from memsteward.web.paging import page_of

MAX_SHOWN = 100


class ChoiceForm(Form):
    granted = forms.TypedChoiceField(choices=[("yes", ""), ("no", "")], coerce=lambda answer: answer == "yes")
    category = forms.ChoiceField(choices=Category, required=False)
    seen = forms.IntegerField(required=False)  # how many memories the page said would go


@dataclass(frozen=True)
class Section:
    purpose: Purpose
    stance: Stance
    in_force: bool
    allowed: list[tuple[Category, int]]  # each with how many memories rest on it
    others: list[Category]


def _section(subject_id: UUID, choices: Choices, purpose: Purpose) -> Section:
    stance = choices.on(purpose.slug)
    sensitive = consent.affected_by_withdrawal(subject_id, purpose.slug, Category.values)
    heads = [each for each in sensitive if each.memory.head_id == each.id]
    counts = Counter(name for version in heads for name in version.categories or ())
    allowed = [(each, counts[each]) for each in Category if each in stance.categories]
    others = [each for each in Category if each not in stance.categories]
    return Section(purpose, stance, choices.cover(purpose, ()), allowed, others)


@person_page()
def choices(request: PersonRequest) -> HttpResponse:
    chosen = choices_of(request.actor.subject_id)
    context = {
        "choices": chosen,
        "authorisations": authorisations.newest_first(request.actor),
        "blocks": blocks.with_earlier_wordings(blocks.listed_blocks(request.actor)),
        "sections": [
            _section(request.actor.subject_id, chosen, purpose) for purpose in purposes_of(request.actor)
        ],
        "page": page_of(consents.visible_records(request.actor), request.GET.get("cursor"), 10),
    }
    return render(request, "portal/choices.html", context)


@person_page(POST)
def disconnect(request: PersonRequest, id: UUID) -> HttpResponse:
    authorisations.withdraw(request.actor, id)
    messages.success(request, _("The app is disconnected."))
    return redirect("portal:choices")


@person_page(FORM)
def withdraw(request: PersonRequest, slug: str) -> HttpResponse:
    """Show what a no would delete, and ask. A category is sensitive, so it is kept out of the URL."""
    category = request.POST.get("category", "")
    return _ask(request, access_purpose(slug), Category(category) if category in Category.values else None)


def _ask(request: PersonRequest, purpose: Purpose, category: Category | None) -> HttpResponse:
    loss = consent.foresee_withdrawal(request.actor, None, purpose.slug, [category] if category else [])
    context = {"purpose": purpose, "category": category, "loss": loss, "shown": loss.memories[:MAX_SHOWN]}
    return render(request, "portal/withdraw.html", context)


@person_page(POST)
def choose(request: PersonRequest, slug: str) -> HttpResponse:
    purpose, form = access_purpose(slug), ChoiceForm(request)
    if not form.is_valid():
        raise Invalid("granted", _("The form was incomplete. Go back and try again."))
    granted, category = form.cleaned_data["granted"], form.cleaned_data["category"]
    categories = [category] if category else []
    loss, seen = (
        consent.foresee_withdrawal(request.actor, None, purpose.slug, categories),
        form.cleaned_data["seen"],
    )
    if not granted and seen is not None and len(loss.memories) > seen:
        messages.warning(
            request, _("More has been remembered since you opened that page. Nothing is deleted yet.")
        )
        return _ask(request, purpose, Category(category) if category else None)
    record = consent.choose(request.actor, None, purpose.slug, granted, categories)
    if granted or not (loss.memories or loss.wordings):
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
    context = {
        "record": record,
        "readers": registry.readers_for(record.notice.purpose.slug),
        "relay": record.relayed_by_id and registry.agents_by_id().get(record.relayed_by_id),
        "released": consent.released_by(request.actor, record),
    }
    return render(request, "portal/receipt.html", context)


@person_page(POST)
def unblock(request: PersonRequest, id: UUID) -> HttpResponse:
    blocks.unblock(request.actor, id)
    messages.success(request, _("Removed from the list. An assistant may learn it again."))
    return redirect("portal:choices")
