"""Search for people browsing a list. It finds what recall would not supply, such as paused memories."""

from itertools import chain, islice

from django.db.models import QuerySet

from memories.content import Content
from memories.language import search_terms
from memories.models import Memory

MAX_MATCHES = 100


def search(memories: QuerySet[Memory], query: str) -> list[Memory]:
    """Return the newest memories that match."""
    newest = memories.defer("head__embedding").order_by("-created_at").iterator()
    return list(islice((memory for memory in newest if matches(memory.shown.content, query)), MAX_MATCHES))


def narrowed(memories: QuerySet[Memory], query: str) -> QuerySet[Memory]:
    """Do the same for a list that is still to be filtered and paged."""
    return memories.filter(id__in=[each.id for each in search(memories, query)]) if query else memories


def matches(content: Content, query: str) -> bool:
    """Return whether the content holds every word of the query, as a part of a word or in another form."""
    text = " ".join([content.text, content.key or "", *content.tags])
    folded = search_terms.fold(text)
    if all(word in folded for word in search_terms.fold(query).split()):
        return True
    wanted, held = search_terms.words(query, query=True), set(chain(*search_terms.words(text)))
    return bool(wanted) and not any(map(held.isdisjoint, wanted))
