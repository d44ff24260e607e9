"""The list of a person's memories: its summary, its filters, and acting on several at once."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from django import forms
from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext
from django_stubs_ext import StrOrPromise

from governance.agents.registry import agents_by_id
from governance.auth import portal_links
from governance.errors import NotFound
from governance.people.choices import choices_of
from memories.access import browsing, conflicts, history, searching
from memories.lifecycle import ageing, copies, deletion, restrictions
from memories.models import Memory
from memories.search.topics import Topic, topics_of
from memsteward.portal.cards import ORIGINS, cards
from memsteward.portal.entry import PersonRequest, person_page
from memsteward.portal.outcomes import report_deletion
from memsteward.portal.questions import questions
from memsteward.web import links, searches
from memsteward.web.pages import FORM, POST
from memsteward.web.paging import Page, page_of

PAGE_SIZE = 25


class Filters(forms.Form):
    topic = forms.ChoiceField(label=gettext_lazy("Topic"), required=False)
    assistant = forms.ChoiceField(label=gettext_lazy("Assistant"), required=False)
    source = forms.ChoiceField(label=gettext_lazy("Source"), required=False)
    new = forms.BooleanField(widget=forms.HiddenInput, required=False)


@dataclass(frozen=True)
class Shelf:
    topic: Topic
    count: int


@person_page(FORM)
def memories(request: PersonRequest) -> HttpResponse:
    kept, query = browsing.kept(request.actor), searches.words(request)
    since, topics = portal_links.previous_visit(request.actor), topics_of(request.actor.subject_id, kept)
    filters = _filters(request, kept, topics)
    rows = _narrowed(kept, filters, topics, since)
    page = (
        Page(searching.search(rows, query), None)
        if query
        else page_of(rows, request.GET.get("cursor"), PAGE_SIZE)
    )
    is_filtered = any(filters.cleaned_data.values())
    shared = [] if is_filtered else history.contributions(request.actor)
    context = {
        "page": page,
        "cards": cards(page.rows),
        "query": query,
        "most": searching.MAX_MATCHES,
        "since": since,
        "is_filtered": is_filtered,
        "here": searches.address(request),
        "contributions": [each for each in shared if searching.matches(each.content, query)],
    }
    if request.headers.get("HX-Request"):
        return render(request, "portal/memories/_memories.html", context)
    counts = Counter(topics.values())
    context |= {
        "count": len(topics),
        "filters": filters,
        "shelves": [Shelf(topic, counts[topic]) for topic in Topic if counts[topic]],
        "news": browsing.narrowed(kept, since=since).count() if since else 0,
        "conflicts": conflicts.unanswered(request.actor)[:10],
        "updates": conflicts.recent_updates(request.actor)[:10],
        "ageing": ageing.asked_of(request.actor.subject_id)[:10],
        "choices": choices_of(request.actor.subject_id),
        "questions": questions(request.actor.subject_id),
    }
    return render(request, "portal/memories/memories.html", context)


def _filters(request: PersonRequest, kept: QuerySet[Memory], topics: dict[UUID, Topic]) -> Filters:
    """Offer only what this person's memories have."""
    filters, (authors, sources) = Filters(request.GET, label_suffix=""), browsing.origins_of(kept)
    offered: dict[str, list[tuple[str, StrOrPromise]]] = {
        "topic": [(each.value, each.label) for each in Topic if each in topics.values()],
        "assistant": [(agent.slug, str(agent)) for key, agent in agents_by_id().items() if key in authors],
        "source": [(source, words) for source, words in ORIGINS.items() if source in sources],
    }
    for name, choices in offered.items():
        filters.fields[name] = forms.ChoiceField(
            label=filters.fields[name].label, required=False, choices=[("", _("All")), *choices]
        )
    filters.is_valid()
    filters.errors.clear()  # a filter whose last memory has gone is simply off
    return filters


def _narrowed(
    kept: QuerySet[Memory], filters: Filters, topics: dict[UUID, Topic], since: datetime | None
) -> QuerySet[Memory]:
    chosen = filters.cleaned_data
    return browsing.narrowed(
        kept,
        ids=[key for key, topic in topics.items() if topic == chosen["topic"]]
        if chosen.get("topic")
        else None,
        author_id=next(
            (key for key, agent in agents_by_id().items() if agent.slug == chosen.get("assistant")), None
        ),
        source=chosen.get("source"),
        since=since if chosen.get("new") else None,
    )


@person_page(POST)
def several(request: PersonRequest) -> HttpResponse:
    """Pause, resume or forget the ticked memories. Forgetting asks first."""
    ids = []
    for each in request.POST.getlist("memory")[: searching.MAX_MATCHES]:
        with suppress(ValueError):
            ids.append(UUID(each))
    chosen, verb = browsing.kept_among(request.actor, ids), request.POST.get("verb")
    back = links.next_url(request, "")
    back = back if back.startswith("/portal/") else "/portal/"
    if not chosen:
        messages.warning(request, _("Tick at least one memory first."))
    elif verb == "ask":
        context = {"chosen": chosen, "shared": copies.shared_copies(chosen), "here": back}
        return render(request, "portal/memories/forget_several.html", context)
    elif verb in {"forget", "block"}:
        _forget(request, chosen, block=verb == "block")
    elif verb in {"pause", "resume"}:
        return _set_paused(request, chosen, back, paused=verb == "pause")
    return redirect(back)


def _forget(request: PersonRequest, chosen: list[Memory], *, block: bool) -> None:
    for memory in chosen:
        with suppress(NotFound):
            deletion.delete_memory(request.actor, memory.id, block_relearning=block)
    done = ngettext("%d memory is forgotten.", "%d memories are forgotten.", len(chosen))
    report_deletion(request, done % len(chosen))


def _set_paused(request: PersonRequest, chosen: list[Memory], back: str, *, paused: bool) -> HttpResponse:
    changed = [each for each in chosen if each.is_paused != paused]
    for memory in changed:
        restrictions.set_paused(request.actor, memory.id, paused)
    if paused and changed:
        along = {each.id for memory in changed for each in restrictions.paused_along(memory)} - {
            e.id for e in changed
        }
        context = {"chosen": changed, "others": len(along), "here": back}
        return render(request, "portal/memories/paused_several.html", context)
    resumed = ngettext("%d memory is resumed.", "%d memories are resumed.", len(changed)) % len(changed)
    messages.success(request, _("Those were paused already.") if paused else resumed)
    return redirect(back)
