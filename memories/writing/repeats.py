"""What a write adds to a memory whose words it repeats."""

from dataclasses import replace

from governance.errors import Invalid
from memories.admission.judging import sensitivity_of
from memories.content import Content
from memories.models import Version


def combined(known: Content, sent: Content) -> Content | None:
    """Return the known words with the details of both, or None if together they pass a limit.

    Under a key, what is sent replaces what was there, as it does when the words change too.
    """
    if sent.key:
        content = replace(known, tags=sent.tags or known.tags, metadata=sent.metadata or known.metadata)
    else:
        tags = tuple(dict.fromkeys((*known.tags, *sent.tags)))
        content = replace(known, tags=tags, metadata=known.metadata | sent.metadata)
    try:
        content.check()
    except Invalid:
        return None
    return content


def needs_review(twin: Version, sent: Content) -> bool:
    """New details under a shared memory's key are a change to it, like any other."""
    return bool(sent.key) and twin.memory.is_shared and combined(twin.content, sent) != twin.content


def take_details(version: Version, other: Version, content: Content) -> None:
    """Give an unsaved version the combined tags and metadata, with what screening has found in either."""
    version.content = replace(version.content, tags=content.tags, metadata=content.metadata)
    if other.content.tags or other.content.metadata:
        # How far a source is trusted goes with the words, not with their details.
        found = set(other.labels) - {"untrusted_source"}
        version.labels = sorted({*version.labels, *found})
        version.held_for = sorted({*version.held_for, *found.intersection(other.held_for)})
        version.categories = sorted({*(version.categories or ()), *(other.categories or ())}) or None
        version.sensitivity = sensitivity_of([*version.labels, *version.findings])
        version.checked_under = min(version.checked_under, other.checked_under)
    version.indexed = not version.content.match_keys()
