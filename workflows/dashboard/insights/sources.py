"""The rows that insights count. A figure and the list behind it come from one query, so they agree.

Every source has the same annotations: `at`, `by_agent`, `for_purpose`, `person`, `shared_with` and `detail`.
"""

from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any

from django.db.models import (
    Case,
    CharField,
    Exists,
    F,
    OuterRef,
    Q,
    QuerySet,
    Subquery,
    TextChoices,
    UUIDField,
    Value,
    When,
)
from django.db.models.fields.json import KT
from django.db.models.functions import Cast
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from audit.models import FOUND_NOTHING, Event
from audit.vocabulary import Action, ActorType
from governance.models import Review
from governance.people.subjects import leaving_ids
from governance.tenancy import current_tenant_id
from governance.vocabulary import Scope
from memories.access import uses
from memories.lifecycle import ageing
from memories.models import Memory, Trace, Version
from memories.versions import authority, proposals
from memories.vocabulary import State, Status
from workflows.dashboard.census import REFUSALS
from workflows.models.feedback import Feedback

Rows = QuerySet[Any]

MEMORIES = "memories"  # the one source that is a stock. Its `at` is the last use, if there was one
EMPTY, STALE = "empty", "stale"
_NO_ONE = Cast(Value(None), UUIDField())


class Refused(TextChoices):
    """Special categories are counted with other sensitive details, so that no figure points at them."""

    SECRET = "secret", _("A secret")
    SENSITIVE = "sensitive", _("Personal or sensitive details")
    REJECTED_BEFORE = "rejected_before", _("Rejected before")
    CHOICE = "choice", _("The person’s choice")
    TEMPORARY = "temporary", _("Temporary")
    INSTRUCTION = "instruction", _("An instruction")
    OWN_TERM = "own_term", _("One of your own terms")
    SOURCE = "source", _("Its source")
    OTHER = "other", _("Other")


class Took(TextChoices):
    HOUR = "hour", _("Under an hour")
    DAY = "day", _("1 to 24 hours")
    THREE_DAYS = "three_days", _("1 to 3 days")
    WEEK = "week", _("3 to 7 days")
    LONGER = "longer", _("Longer")


_REASON_CODES = {
    Refused.REJECTED_BEFORE: ["rejected_before"],
    Refused.CHOICE: ["forgotten", "declined", "consent_required", "learning_paused", "restricted"],
    Refused.TEMPORARY: ["temporary"],
    Refused.INSTRUCTION: ["instruction"],
    Refused.OWN_TERM: ["own_term"],
    Refused.SOURCE: ["untrusted_source"],
}
_OF_AN_EVENT: dict[str, Any] = {
    "at": F("timestamp"),
    "person": F("subject_id"),
    "shared_with": Cast(KT("details__owner_id"), UUIDField()),
}
_LIMITS = {
    Took.HOUR: timedelta(hours=1),
    Took.DAY: timedelta(days=1),
    Took.THREE_DAYS: timedelta(days=3),
    Took.WEEK: timedelta(days=7),
}


def _first(cases: dict[Any, Q], otherwise: str = "") -> Case:
    whens = (When(test, then=Value(str(name))) for name, test in cases.items())
    return Case(*whens, default=Value(str(otherwise)), output_field=CharField())


def _with(rows: Rows, **columns: Any) -> Rows:
    annotated: Rows = rows.annotate(**columns)
    return annotated


def _events(*actions: Action) -> Rows:
    events = Event.objects.filter(tenant_id=current_tenant_id(), action__in=actions)
    return _with(events, **_OF_AN_EVENT)


def _recalls() -> Rows:
    found_nothing = _first({EMPTY: FOUND_NOTHING})
    recalls = _events(Action.MEMORY_USED).filter(agent_id__isnull=False)
    return _with(recalls, by_agent=F("agent_id"), for_purpose=KT("details__purpose"), detail=found_nothing)


def _refusals() -> Rows:
    why = {
        Refused.SECRET: Q(details__reasons__contains="secret"),
        Refused.SENSITIVE: Q(action=Action.MEMORY_REJECTED_SENSITIVE),
        **{name: Q(details__reasons__has_any_keys=codes) for name, codes in _REASON_CODES.items()},
    }
    refusals = Event.objects.filter(tenant_id=current_tenant_id(), action__in=REFUSALS)
    # Such a refusal says something about the person, and a small team would give them away too.
    person = Case(When(~Q(detail=str(Refused.SENSITIVE)), then=F("subject_id")), output_field=UUIDField())
    refusals = _with(refusals, detail=_first(why, Refused.OTHER))
    return _with(
        refusals,
        **_OF_AN_EVENT | {"person": person},
        by_agent=F("agent_id"),
        for_purpose=KT("details__purpose"),
    )


def _mended() -> Rows:
    """What people did to their own memories. The agent and purpose are those of the memory's first write."""
    by_them = Q(actor_type=ActorType.PERSON)
    acts = {
        "corrected": Q(
            action=Action.MEMORY_UPDATED, details__source__in=list(map(str, authority.FIRST_HAND))
        ),
        "forgotten": Q(action=Action.MEMORY_DELETED) & by_them,
        "undone": Q(action=Action.MEMORY_REINSTATED) & (by_them | Q(actor_type=ActorType.AGENT)),
    }
    written = Event.objects.filter(resource_id=OuterRef("resource_id"), action=Action.MEMORY_CREATED)[:1]
    events = _events(Action.MEMORY_UPDATED, Action.MEMORY_DELETED, Action.MEMORY_REINSTATED)
    return _with(
        events.filter(details__scope=str(Scope.USER)),
        by_agent=Subquery(written.values("agent_id")),
        for_purpose=Subquery(written.values(name=KT("details__purpose"))),
        detail=_first(acts),
    ).exclude(detail="")


def _answers() -> Rows:
    rated = Trace.objects.filter(rated_at__isnull=False)
    return _with(
        rated,
        at=F("rated_at"),
        by_agent=F("agent_id"),
        for_purpose=F("purpose"),
        person=F("subject_id"),
        shared_with=_NO_ONE,
        detail=F("rating"),
    )


def _feedback() -> Rows:
    rated = Feedback.objects.exclude(rating="")
    return _with(
        rated,
        at=F("created_at"),
        by_agent=F("agent_id"),
        for_purpose=F("memory__purpose"),
        person=F("subject_id"),
        shared_with=_shared_owner(),
        detail=_first({Trace.Rating.HELPFUL: Q(rating=Feedback.Rating.POSITIVE)}, Trace.Rating.UNHELPFUL),
    )


def _reviews() -> Rows:
    decided = Review.objects.filter(
        kind=proposals.KIND, status__in=[Review.Status.APPROVED, Review.Status.REJECTED]
    )
    proposed = Version.objects.filter(id=OuterRef("item_id"), author_type=ActorType.AGENT)
    took = {name: Q(decided_at__lt=F("created_at") + limit) for name, limit in _LIMITS.items()}
    return _with(
        decided,
        at=F("decided_at"),
        by_agent=Subquery(proposed.values("author_id")),
        for_purpose=Subquery(Memory.objects.filter(id=OuterRef("target_id")).values("purpose")),
        person=_NO_ONE,
        shared_with=F("owner_id"),
        detail=_first(took, Took.LONGER),
    )


def _memories() -> Rows:
    serving = Version.objects.filter(
        state=State.CURRENT,
        memory__head__isnull=False,
        memory__status=Status.ACTIVE,
        memory__restrictions=[],
        memory__expires_at__gt=timezone.now(),
    )
    return _with(
        serving.exclude(owner_id__in=leaving_ids()),
        at=uses.latest_use("memory_id"),
        by_agent=Case(When(author_type=ActorType.AGENT, then=F("author_id"))),
        for_purpose=F("memory__purpose"),
        person=Case(When(memory__scope=Scope.USER, then=F("owner_id"))),
        shared_with=_shared_owner(),
        detail=_first({STALE: ageing.stale()}),
    )


def _shared_owner() -> Case:
    return Case(When(~Q(memory__scope=Scope.USER), then=F("memory__owner_id")), output_field=UUIDField())


def with_detail(rows: Rows, detail: str) -> Rows:
    """The two that are rare among very many rows are asked for by their own tests, which have indexes."""
    tests = {EMPTY: FOUND_NOTHING, STALE: ageing.stale()}
    return rows.filter(tests.get(detail) or Q(detail=detail))


def used(memories: Rows, since: datetime) -> Rows:
    return memories.filter(Exists(_uses().filter(timestamp__gte=since)))


def never_used(memories: Rows) -> Rows:
    return memories.exclude(Exists(_uses()))


def _uses() -> Rows:
    return uses.in_this_tenant().filter(memory_id=OuterRef("memory_id"))


SOURCES: dict[str, Callable[[], Rows]] = {
    "recalls": _recalls,
    "refusals": _refusals,
    "mended": _mended,
    "answers": _answers,
    "feedback": _feedback,
    "reviews": _reviews,
    MEMORIES: _memories,
}
