"""Looking after shared memories: who answers for each, and which are unused, stale or unhelpful."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import reduce
from operator import or_
from uuid import UUID

from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet, TextChoices
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from audit.vocabulary import Action
from governance import policy
from governance.actions import action
from governance.actors import StaffActor
from governance.db.changes import assign
from governance.errors import Invalid
from governance.events import record
from governance.models import Owner, Staff
from governance.people import owners
from governance.permissions import Permission
from governance.policy.purposes import all_purposes
from governance.tenancy import INSTALLATION_ID, current_tenant_id
from governance.vocabulary import Scope
from memories.access import uses
from memories.access.loaders import reachable, with_status
from memories.lifecycle import ageing, superseding
from memories.models import Memory, Trace
from memories.versions import lifetimes, transitions
from memories.vocabulary import Status
from workflows.models.feedback import Feedback
from workflows.reviews.reviewers import Reviewers

MAX_AT_ONCE = 100
UNUSED_AFTER = timedelta(days=60)
OFTEN = 3  # unhelpful ratings, if they are also a third of its ratings


class Symptom(TextChoices):
    UNUSED = "unused", gettext_lazy("Unused")
    STALE = "stale", gettext_lazy("Stale")
    UNHELPFUL = "unhelpful", gettext_lazy("Often unhelpful")


@dataclass(frozen=True)
class Finding:
    memory: Memory
    steward: Staff | None
    symptoms: list[Symptom]
    last_used_at: datetime | None
    ratings: int
    unhelpful: int


def in_care(actor: StaffActor) -> QuerySet[Memory]:
    """Return the shared memories in use that the actor can decide about."""
    actor.require(Permission.REVIEWS_DECIDE)
    shared = with_status(reachable(actor).exclude(scope=Scope.USER), Status.ACTIVE).filter(restrictions=[])
    teams = actor.teams_for(Permission.REVIEWS_DECIDE)
    return shared if teams is None else shared.filter(owner_id__in=teams)


def to_look_at(actor: StaffActor, symptom: str = "") -> QuerySet[Memory]:
    """Return those with this symptom, or by default with any. "all" takes the healthy ones too."""
    memories = in_care(actor)
    if symptom == "all":
        return memories
    tests = _tests(memories)
    return memories.filter(tests[Symptom(symptom)] if symptom else reduce(or_, tests.values()))


def _tests(memories: QuerySet[Memory]) -> dict[Symptom, Q]:
    since = timezone.now() - UNUSED_AFTER
    used = Exists(uses.in_this_tenant().filter(memory_id=OuterRef("id"), timestamp__gt=since))
    is_seen_here = (
        current_tenant_id() != INSTALLATION_ID
    )  # a global memory's uses are in its readers' tenants
    ratings, unhelpful = _ratings(memories)
    return {
        Symptom.UNUSED: Q(~used, head__confirmed_at__lt=since) if is_seen_here else Q(pk__in=[]),
        Symptom.STALE: ageing.stale("head__"),
        Symptom.UNHELPFUL: Q(
            id__in=[each for each, bad in unhelpful.items() if bad >= max(OFTEN, ratings[each] / 3)]
        ),
    }


def _ratings(memories: QuerySet[Memory]) -> tuple[Counter[UUID], Counter[UUID]]:
    """Count all ratings, and the unhelpful ones, since someone last vouched for each memory."""
    in_answers = uses.ratings_since(dict(memories.values_list("id", "head__confirmed_at")))
    direct = Feedback.objects.filter(memory__in=memories, created_at__gt=F("memory__head__confirmed_at"))
    ratings, unhelpful = Counter[UUID](), Counter[UUID]()
    for memory_id, rating, count in (
        *in_answers,
        *direct.exclude(rating="").values_list("memory_id", "rating").annotate(Count("id")),
    ):
        ratings[memory_id] += count
        unhelpful[memory_id] += count * (rating not in {Trace.Rating.HELPFUL, Feedback.Rating.POSITIVE})
    return ratings, unhelpful


def findings(rows: Collection[Memory]) -> list[Finding]:
    memories, reviewers = Memory.objects.filter(id__in=[each.id for each in rows]), Reviewers()
    ailing = {
        name: set(memories.filter(test).values_list("id", flat=True))
        for name, test in _tests(memories).items()
    }
    (ratings, unhelpful), last_used = _ratings(memories), uses.last_used(memories)
    return [
        Finding(
            each,
            steward_of(each, reviewers),
            [name for name in Symptom if each.id in ailing[name]],
            last_used[each.id],
            ratings[each.id],
            unhelpful[each.id],
        )
        for each in rows
    ]


def steward_of(memory: Memory, reviewers: Reviewers) -> Staff | None:
    """Whoever approved it or was named since or, if they have gone, the team's reviewer or an admin."""
    able = reviewers.over(memory.owner_id)
    return next((each for each in able if each.id == memory.steward_id), next(iter(able), None))


def answered_for_by(memories: QuerySet[Memory], staff_id: UUID | None) -> QuerySet[Memory]:
    reviewers, theirs = Reviewers(), Q(pk__in=[])
    for owner_id in Owner.objects.exclude(scope=Scope.USER).values_list("id", flat=True):
        able = [each.id for each in reviewers.over(owner_id)]
        if staff_id in able:
            left_to_them = ~Q(steward_id__in=able) if able[0] == staff_id else Q(pk__in=[])
            theirs |= Q(owner_id=owner_id) & (Q(steward_id=staff_id) | left_to_them)
    return memories.filter(theirs)


@action(Permission.REVIEWS_DECIDE)
def renew(actor: StaffActor, seen: Mapping[UUID, int]) -> list[Memory]:
    """Vouch for these wordings. Each is kept for a full period again, where that takes no one else's word."""
    rules, purposes, now, renewed = policy.active().rules, all_purposes(), timezone.now(), []
    for owner, memory in _unchanged(actor, seen):
        head = memory.shown
        head.confirmed_at = now
        is_ours_to_prolong = not (head.needed_agreement or head.expiry_requested or memory.pending_id)
        if is_ours_to_prolong and rules.approvers(memory.scope) == 1 and memory.purpose in purposes:
            until = now + lifetimes.life(rules, purposes[memory.purpose], head.kind, unverified=False)
            head.kept_from, memory.asked_at = now, None
            head.kept_until = head.expires_at = memory.expires_at = until
        head.save(update_fields=["confirmed_at", "kept_from", "kept_until", "expires_at"])
        transitions.save(owner, memory)
        record(actor, Action.MEMORY_RENEWED, memory, **memory.event_details)
        renewed.append(memory)
    return renewed


@action(Permission.REVIEWS_DECIDE)
def retire(actor: StaffActor, seen: Mapping[UUID, int]) -> list[Memory]:
    """Take them out of use. Until one expires, it can be brought back."""
    retired = []
    for owner, memory in _unchanged(actor, seen):
        superseding.retire(actor, owner, memory)
        retired.append(memory)
    return retired


@action(Permission.REVIEWS_DECIDE)
def hand_over(actor: StaffActor, seen: Mapping[UUID, int], staff_id: UUID) -> list[Memory]:
    memories = [memory for _owner, memory in _unchanged(actor, seen)]
    Reviewers().named(staff_id, {each.owner_id for each in memories}, "steward")
    for memory in memories:
        if assign(memory, steward_id=staff_id):
            record(actor, Action.STEWARD_SET, memory, staff_id=staff_id, **memory.event_details)
    return memories


def _unchanged(actor: StaffActor, seen: Mapping[UUID, int]) -> Iterator[tuple[Owner, Memory]]:
    """Lock and yield those that are still in use, in the version that was seen."""
    if not 1 <= len(seen) <= MAX_AT_ONCE:
        raise Invalid("memories", _("Choose 1 to %d memories.") % MAX_AT_ONCE)
    locked = owners.lock_all(in_care(actor).filter(id__in=seen).values_list("owner_id", flat=True))
    for memory in in_care(actor).filter(id__in=seen, owner_id__in=locked).order_by("id"):
        if memory.shown.number == seen[memory.id]:
            yield locked[memory.owner_id], memory
