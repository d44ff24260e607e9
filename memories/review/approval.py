"""Shared memories in the review queue: asking, and carrying out the answer."""

from collections.abc import Iterable
from datetime import timedelta
from uuid import UUID

from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from audit.vocabulary import Action, Decision
from governance import reviews
from governance.actors import StaffActor
from governance.errors import Conflict
from governance.events import NewEvent, record_all
from governance.models import Owner, Review
from governance.people.choices import Choices
from governance.people.context import Context
from governance.vocabulary import Scope, Source
from memories.access.loaders import live
from memories.admission.inspection import inspect
from memories.admission.judging import Case, judge
from memories.admission.placement import Place
from memories.admission.reasons import Reason
from memories.lifecycle import lineage, superseding
from memories.models import Memory, Version
from memories.review import rejections
from memories.versions import authority, proposals, transitions
from memories.versions.provenance import Origin
from memories.vocabulary import State, Status

REJECTED_RETENTION = timedelta(days=30)


def proposal(review: Review) -> tuple[Memory, Version]:
    memory = live().select_related("pending").filter(id=review.target_id).first()
    if memory is None or memory.pending is None or memory.pending.expires_at <= timezone.now():
        raise Conflict(_("This proposal has expired."), code="review_closed")
    return memory, memory.pending


def memories_of(rows: Iterable[Review]) -> dict[UUID, Memory]:
    """Return the memory that each review is about as it stands now, by the review's id."""
    targets = {review.id: review.target_id for review in rows if review.kind == proposals.KIND}
    memories = live().in_bulk(targets.values())
    return {review_id: memories[each] for review_id, each in targets.items() if each in memories}


def items_of(rows: Iterable[Review]) -> dict[UUID, Version]:
    """Return the version that each review is about, by the review's id, unless its memory has ended."""
    review_ids = {review.item_id: review.id for review in rows}
    items = Version.objects.filter(id__in=review_ids, memory__head__isnull=False)
    # An open review's proposal may have expired a moment ago. Any other is there only for a hold.
    shown = items.filter(Q(expires_at__gt=timezone.now()) | Q(state=State.PENDING))
    return {review_ids[version.id]: version for version in shown.select_related("memory__head")}


def notes_on(context: Context, version: Version, origin: Origin | None = None) -> list[Reason]:
    """Return what admission has to tell the reviewer, beyond that it is shared."""
    rules, memory = context.policy.rules, version.memory
    purpose = context.purposes.get(memory.purpose) or next(iter(context.purposes.values()))
    source = origin.source if origin and origin.source in authority.UNTRUSTED else version.source
    case = Case(
        inspection=inspect(version.content, rules),
        source=Source(source),
        place=Place(Scope(memory.scope), purpose, version.worked_for_id, memory.owner_id),
        rules=rules,
        choices=Choices(),
    )
    notes = [
        reason
        for reason in judge(case).reasons
        if reason.code not in {"shared_scope", "special_category", "unscreened"}
    ]
    own = {
        "special_category": _(
            "It holds special-category data. Check that it is about no one but whoever agreed to it."
        ),
        "source_changed": _(
            "A memory that it derives from has been corrected or deleted. Is this still right?"
        ),
        "renewal": _("Still true? Approving it keeps it for longer; otherwise it expires."),
    }
    if memory.is_quarantined:
        held = _(
            "It is quarantined in an incident. Even if approved, no agent gets it until that is decided."
        )
        notes.insert(0, Reason("quarantined", held))
    elif memory.is_paused:
        notes.insert(
            0, Reason("paused", _("It is paused. Even if approved, no agent gets it until it is resumed."))
        )
    return [
        *notes,
        *(
            Reason(code, message)
            for code, message in own.items()
            if code in {*version.labels, *version.held_for}
        ),
    ]


def require_unchanged(review: Review) -> tuple[Memory, Version]:
    memory, version = proposal(review)
    if proposals.digest(memory, version) != review.digest:
        raise Conflict(_("This proposal changed after you opened it. Read it again."), code="review_changed")
    return memory, version


def _decide(actor: StaffActor, review: Review, owner: Owner) -> None:
    memory, version = require_unchanged(review)
    before = memory.shown.number if memory.status == Status.ACTIVE else None
    approved = review.status == Review.Status.APPROVED
    corrects = approved and transitions.rewords(memory, version)
    if approved:
        require_free_key(memory, version)
        version.confirmed_at = review.decided_at
        if memory.steward_id is None and memory.tenant_id == actor.tenant_id:
            memory.steward_id = actor.id
        transitions.serve(memory, version)
    else:
        rejections.remember(review, memory, version)
        _reject(memory, version)
    transitions.save(owner, memory)
    new_event = NewEvent(
        Action.REVIEW_APPROVED if approved else Action.REVIEW_REJECTED,
        memory,
        version.worked_for_id,
        decision=Decision.ALLOW if approved else Decision.DENY,
        approval_id=review.id,
        details={
            "scope": memory.scope,
            "owner_id": owner.id,
            "version_before": before,
            "version_after": version.number,
            "self_approved": review.self_approved,
        },
    )
    record_all(actor, [new_event])
    if approved:
        superseding.finish_merges(actor, owner, version)
    if corrects:
        lineage.unsettle(actor, [memory.id])


def require_free_key(memory: Memory, version: Version) -> None:
    digest = transitions.key_digest(memory.owner_id, memory.purpose, version.content.key)
    if digest and live().filter(owner_id=memory.owner_id, key_digest=digest).exclude(id=memory.id).exists():
        raise Conflict(
            _("Another memory has taken this key since. Edit or reject this one."), code="key_taken"
        )


def _reject(memory: Memory, version: Version) -> None:
    version.state = State.REJECTED
    version.expires_at = min(version.expires_at, timezone.now() + REJECTED_RETENTION)
    version.save(update_fields=["state", "expires_at"])
    memory.pending = None
    if memory.status != Status.ACTIVE:
        transitions.lead_with(memory, version, Status.REJECTED)


reviews.HANDLERS[proposals.KIND] = _decide
