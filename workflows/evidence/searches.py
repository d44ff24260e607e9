"""Records who read the trail and what they looked for, without a row for every page or poll."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.utils import timezone

from audit.log import Detail
from audit.models import Event
from audit.records import rfc3339
from audit.vocabulary import Action
from governance.actors import Actor
from governance.events import record

# The same search by the same reader is recorded once in this time.
SAME_SEARCH = timedelta(minutes=15)
SAME_FEED = timedelta(hours=1)


def note_search(actor: Actor, filters: Mapping[str, Any]) -> None:
    _record_once(actor, Action.AUDIT_SEARCHED, SAME_SEARCH, codes(filters))


def note_feed(actor: Actor) -> None:
    _record_once(actor, Action.FEED_READ, SAME_FEED, {})


def codes(filters: Mapping[str, Any]) -> dict[str, Detail]:
    return {name: _code(name, value) for name, value in filters.items() if value}


def _code(name: str, value: Any) -> Detail:
    if name == "correlation_id" and not Event.objects.filter(correlation_id=value).exists():
        return "unknown"  # what was typed could be anything, a name included
    return (
        rfc3339(value)
        if isinstance(value, datetime)
        else str(value)
        if isinstance(value, UUID | str)
        else True
    )


def _record_once(actor: Actor, action: Action, within: timedelta, filters: dict[str, Detail]) -> None:
    recent = Event.objects.filter(
        tenant_id=actor.tenant_id, action=action, actor_id=actor.id, timestamp__gt=timezone.now() - within
    )
    if not recent.filter(details__filters=filters).exists():
        record(actor, action, filters=filters)
