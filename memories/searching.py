"""Search for people browsing a list. It finds what recall would not supply, such as paused memories."""

from django.db.models import QuerySet

from memories.models import Memory
from memories.recall import keywords

MAX_MATCHES = 100


def search(memories: QuerySet[Memory], query: str) -> list[Memory]:
    """Return the newest memories that hold every word of the query, or the start of it."""
    words, terms = keywords.fold(query).split(), set(keywords.terms(query, query=True))
    matches = []
    for memory in memories.defer("head__embedding").order_by("-created_at").iterator():
        content = memory.shown.content
        text = " ".join([content.text, content.key or "", *content.tags])
        folded = keywords.fold(text)
        if all(word in folded for word in words) or (terms and terms <= set(keywords.terms(text))):
            matches.append(memory)
            if len(matches) == MAX_MATCHES:
                break
    return matches
