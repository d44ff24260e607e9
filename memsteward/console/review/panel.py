"""What the panel beside the queue shows of one proposal, or of a group."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.utils import timezone
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _

from governance import reviews
from governance.models import Review
from governance.people.context import load_context
from governance.people.teams import teams_of
from governance.tenants import tenant_by_id
from governance.vocabulary import Scope, Source
from memories.access import uses
from memories.access.browsing import reachable_ids
from memories.access.reach import reach_of
from memories.admission.reasons import Reason
from memories.conflicts import finding
from memories.conflicts.groups.members import Group, Member
from memories.models import Version
from memories.review import approval, rejections
from memories.versions import authority, provenance
from memories.versions.provenance import Origin
from memories.vocabulary import Status
from memsteward.console.core.frame import StaffRequest
from memsteward.console.core.names import Names
from memsteward.templatetags.pages import revealed


@dataclass(frozen=True)
class Wording:
    """A member of a group, with all that its reviewer has to know."""

    member: Member
    by: str
    words_from: SafeString | None
    notes: Sequence[Reason]
    uses: int
    is_own: bool
    is_barred: bool  # the reviewer's approval would not count, or is in


def byline(names: Names, item: Version) -> str:
    return (
        f"{names.owner(item.memory.scope, item.owner_id)} · {names.author(item.author_type, item.author_id)}"
    )


def origin_in_words(origin: Origin, item: Version, names: Names) -> SafeString:
    """Tell an approver where a proposal's words came from, once staff have edited them."""
    author = names.actor(origin.author_type, origin.author_id)
    if origin.worked_for_id not in {None, origin.author_id} and item.memory.scope != Scope.GLOBAL:
        author = format_html(
            _("{author}, while working for {person}"),
            author=author,
            person=names.person(origin.worked_for_id),
        )
    words = format_html("{} · {}", author, Source(origin.source).label)
    return format_html("{} · {}", words, revealed(origin.source_ref)) if origin.source_ref else words


def of_proposal(
    request: StaffRequest, review: Review, item: Version, origin: provenance.Origin | None, names: Names
) -> dict[str, Any]:
    memory = item.memory
    current = memory.shown if memory.status == Status.ACTIVE and memory.pending_id == item.id else None
    is_open = review.status == Review.Status.OPEN
    clashes = [each.other for each in finding.clashes(item) if not each.is_faint] if is_open else []
    openable = reachable_ids(request.actor, [each.id for each in clashes])
    recent = uses.counts([memory.id], since=timezone.now() - timedelta(days=30))
    own = reviews.is_own(request.actor, review)
    return {
        "item": item,
        "current": current,
        "recent_uses": recent[memory.id],
        "owner": names.owner(memory.scope, memory.owner_id),
        "audience": names.audience(memory.scope, memory.owner_id),
        "author": names.actor(item.author_type, item.author_id),
        "worked_for": names.person(item.worked_for_id)
        if item.worked_for_id not in {None, item.author_id} and memory.scope != Scope.GLOBAL
        else "",
        "words_from": origin and origin_in_words(origin, item, names),
        "untrusted": any(each.source in authority.UNTRUSTED for each in (item, origin) if each),
        "guessed": not item.is_verified or (origin and origin.source == Source.MODEL_INFERENCE),
        "outsider": memory.scope == Scope.TEAM
        and item.worked_for_id
        and memory.owner_id not in {team.id for team in teams_of(item.worked_for_id)},
        "origin": tenant_by_id(memory.origin_tenant_id) if memory.scope == Scope.GLOBAL else None,
        "purpose": names.purpose(memory.purpose),
        "reach": reach_of(memory, item),
        "notes": approval.notes_on(load_context(), item, origin) if is_open else [],
        "clashes": [each for each in clashes if each.id in openable],
        "resembled": rejections.resembled_by([review]).get(review.id),
        "needed": reviews.approvers_needed(review),
        "approved": reviews.has_approved(request.actor, review) and not reviews.has_enough_approvals(review),
        "own": own,
        "barred": own and not reviews.may_approve_own(request.actor),
    }


def of_group(request: StaffRequest, group: Group) -> dict[str, Any]:
    actor, tenant = request.actor, load_context()
    origins = provenance.origins(each.version for each in group.waiting)
    names = Names(actor, [each.worked_for_id for each in origins.values()])
    resembled = rejections.resembled_by(each.review for each in group.members if each.review)
    used = uses.counts([each.id for each in group.in_use], since=timezone.now() - timedelta(days=30))

    def wording(member: Member) -> Wording:
        version, review, origin = member.version, member.review, origins.get(member.version.id)
        notes = approval.notes_on(tenant, version, origin) if review else []
        is_own = review is not None and reviews.is_own(actor, review)
        is_in = (
            review is not None
            and reviews.has_approved(actor, review)
            and not reviews.has_enough_approvals(review)
        )
        return Wording(
            member,
            by=byline(names, version),
            words_from=origin_in_words(origin, version, names) if origin else None,
            notes=[*notes, *([rejections.note_on(resembled[member.id])] if member.id in resembled else [])],
            uses=used[member.id],
            is_own=is_own,
            is_barred=is_in or (is_own and not reviews.may_approve_own(actor)),
        )

    first = (group.waiting or group.members)[0]
    return {
        "group": group,
        "wordings": [wording(each) for each in group.members],
        "audience": names.audience(first.memory.scope, first.memory.owner_id),
        "needed": reviews.approvers_needed(first.review, tenant.policy) if first.review else 1,
    }
