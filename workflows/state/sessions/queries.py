"""Takes a cleared chat's words out of the traces, where they stand as the queries of recalls.

The traces stay, so the person still sees that an assistant looked, and what it was given.
"""

from collections.abc import Iterable
from datetime import datetime, timedelta
from uuid import UUID

from django.db.models import QuerySet

from governance.people import holds
from memories.content import Content
from memories.language import keywords
from memories.models import Trace
from workflows.models.contexts import ContextTrace
from workflows.models.sessions import Session, Turn
from workflows.state import custody

_LEAD = timedelta(hours=1)  # a host may recall with the first message before it opens the session
_FROM_THE_CHAT = 0.6  # the share of a query's terms that one turn has to have


def clear_for(session: Session) -> None:
    """A context names its session. A plain recall does not, and is known by its words."""
    turns = [each.whole or each.words for each in Turn.objects.filter(session=session).iterator(100)]
    said = [(Content(text).plain_text(), set(keywords.terms(text))) for text in turns]
    named = set(
        ContextTrace.objects.filter(session_id=session.id, trace__subject_id=session.subject_id).values_list(
            "trace_id", flat=True
        )
    )
    traces = _with_queries(session.subject_id).filter(created_at__gte=session.created_at - _LEAD)
    _clear(
        session.subject_id,
        [each for each in traces.iterator(500) if each.id in named or _is_from(each.query or "", said)],
    )


def clear_all(subject_id: UUID, before: datetime) -> None:
    """For the chats that had expired already, and so could not be cleared one by one."""
    traces = _with_queries(subject_id).filter(context__session_id__isnull=False, created_at__lte=before)
    _clear(subject_id, traces)


def remove_released() -> None:
    released = Trace.objects.filter(held_query__isnull=False).exclude(custody.held())
    released.update(held_query=None)


def _with_queries(subject_id: UUID) -> QuerySet[Trace]:
    return Trace.objects.filter(subject_id=subject_id, query__isnull=False)


def _is_from(query: str, said: list[tuple[str, set[str]]]) -> bool:
    text, terms = Content(query).plain_text(), set(keywords.terms(query, query=True))
    return any(
        text == words
        or (len(theirs) > 1 and words in text)
        or (bool(terms) and len(terms & theirs) >= _FROM_THE_CHAT * len(terms))
        for words, theirs in said
    )


def _clear(subject_id: UUID, traces: Iterable[Trace]) -> None:
    traces = list(traces)
    if holds.is_held(subject_id):
        for trace in traces:
            trace.held_query = trace.query
            trace.save(update_fields=["held_query"])
    Trace.objects.filter(id__in=[each.id for each in traces]).update(query=None)
