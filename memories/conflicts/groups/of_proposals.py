"""Groups in the review queue: waiting proposals, with the memories in use that they bear on."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from uuid import UUID

from django.utils.translation import gettext as _

from governance import reviews
from governance.actions import action
from governance.actors import StaffActor
from governance.models import RelatedItem, Review
from governance.models.base import found
from governance.people import owners
from governance.permissions import Permission
from memories.access.loaders import may_read, reachable
from memories.conflicts.groups import members, settling
from memories.conflicts.groups.members import Group, Member
from memories.models import Conflict, Memory
from memories.review import approval


@dataclass(frozen=True)
class Decided:
    approved: list[Review] = field(default_factory=list)
    endorsed: list[Review] = field(
        default_factory=list
    )  # they wait for a second approver, and so does the rest
    rejected: list[Review] = field(default_factory=list)
    lost: list[Conflict] = field(default_factory=list)


def groups_of(actor: StaffActor, rows: Collection[Review]) -> dict[UUID, Group]:
    """Return their groups by id, without any that has only one member left."""
    return _load(actor, {each.group_id for each in rows if each.is_open and each.group_id})


def find_group(actor: StaffActor, group_id: UUID) -> Group | None:
    return _load(actor, {group_id}).get(group_id)


def access_group(actor: StaffActor, group_id: UUID) -> Group:
    return found(find_group(actor, group_id))


def _load(actor: StaffActor, group_ids: set[UUID]) -> dict[UUID, Group]:
    rows = list(reviews.open_reviews(actor).filter(group_id__in=group_ids)) if group_ids else []
    items = {key: item for key, item in approval.items_of(rows).items() if may_read(actor, item.memory, item)}
    rows = [each for each in rows if each.id in items]
    support, in_use = members.support_of(rows), _in_use(actor, rows)
    grouped: dict[UUID, dict[UUID, Member]] = defaultdict(dict)
    for review in rows:
        ours = [Member(items[review.id], review, support[review.id]), *in_use[review.id]]
        grouped[found(review.group_id)].update((each.id, each) for each in ours)
    return {
        group_id: Group(
            group_id, sorted(some.values(), key=lambda each: (bool(each.review), -each.support.times))
        )
        for group_id, some in grouped.items()
        if len({each.memory.id for each in some.values()}) > 1
    }


def _in_use(actor: StaffActor, rows: list[Review]) -> dict[UUID, list[Member]]:
    """A relation is noted on the later of two proposals, and either may have been approved since."""
    by_item, in_use = {each.item_id: each.id for each in rows}, defaultdict[UUID, list[Member]](list)
    if not rows:
        return in_use
    pairs = list(RelatedItem.objects.filter(review__in=rows).values_list("review_id", "item_id"))
    later = RelatedItem.objects.filter(item_id__in=by_item, review__status=Review.Status.APPROVED)
    pairs += [(by_item[ours], theirs) for ours, theirs in later.values_list("item_id", "review__item_id")]
    heads: dict[UUID | None, Memory] = {
        each.head_id: each
        for each in reachable(actor).filter(head_id__in=[item_id for _review_id, item_id in pairs])
        if each.is_serving and actor.covers(Permission.REVIEWS_DECIDE, each.owner_id)
    }
    for review_id, item_id in pairs:
        if memory := heads.get(item_id):
            memory.shown.memory = memory
            in_use[review_id].append(Member(memory.shown))
    return in_use


@action(Permission.REVIEWS_DECIDE)
def decide(
    actor: StaffActor, group_id: UUID, digests: Mapping[UUID, str], keep: Collection[UUID], reason: str = ""
) -> Decided:
    """Approve what is to be kept, reject the other proposals, and set the other memories aside.

    To keep nothing is to reject every proposal, and leaves the memories in use as they are.
    """
    seen = find_group(actor, group_id)
    if seen is None:
        found(reviews.visible_reviews(actor).filter(group_id=group_id).first())
        raise members.changed()
    locked = owners.lock_all(each.memory.owner_id for each in seen.members)
    group = find_group(actor, group_id)
    if group is None or not {each.memory.owner_id for each in group.members} <= locked.keys():
        raise members.changed()
    kept = group.chosen(digests, keep)
    memories = [each.memory for each in kept]
    dropped = [each.memory for each in group.in_use if each.memory not in memories]
    # Each step below is journalled at once, so none may begin while another could still be refused.
    reviews.check_reason(reason)
    settling.check(memories, dropped)
    for each in (each for each in kept if each.review):
        reviews.require_approvable(actor, found(each.review))
        approval.require_free_key(each.memory, each.version)
    for each in group.waiting:
        approval.require_unchanged(found(each.review))

    approved = [reviews.approve_review(actor, each.id, each.digest) for each in kept if each.review]
    if endorsed := [each for each in approved if each.is_open]:
        return Decided([each for each in approved if not each.is_open], endorsed)
    reason = reason.strip() or (_("Another wording was kept.") if kept else "")
    others = [each for each in group.waiting if each not in kept]
    others = [each for each in others if not kept or settling.winner_over(each.memory, memories)]
    rejected = [reviews.reject_review(actor, each.id, each.digest, reason) for each in others]
    return Decided(approved, [], rejected, settling.keep_only(actor, locked, memories, dropped))
