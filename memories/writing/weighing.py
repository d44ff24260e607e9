"""Weighs a candidate against what its owner has, and has forgotten."""

from datetime import UTC, datetime
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from audit.vocabulary import ActorType
from governance.actors import Actor, AgentActor, PersonActor
from governance.errors import Conflict
from governance.models import Owner
from governance.prepared import Now, prepared
from governance.vocabulary import Source
from memories.access.loaders import live, reachable
from memories.admission.drafts import Draft
from memories.admission.judging import Verdict
from memories.admission.placement import Place
from memories.lifecycle import blocks, restrictions, retention, retractions
from memories.models import Memory, Version
from memories.versions import authority, transitions
from memories.vocabulary import Kind, Restriction, State, Status
from memories.writing import repeats
from memories.writing.outcomes import Admission, Write

_LONG_AGO = datetime.min.replace(tzinfo=UTC)  # an import without a date may be older than any deletion


def settle(write: Write, draft: Draft, learned_at: datetime | None) -> Admission:
    """Store the candidate, unless it is refused, a repeat or outdated. The caller holds the owner's lock.

    `batches` skips this for a candidate that meets nothing, so `familiar` has to cover each look-up here.
    """
    actor, place, candidate = write.actor, write.place, write.candidate
    if forgotten := if_forgotten(actor, place, candidate, learned_at):
        return write.refuse(forgotten)
    twin = _twin(candidate, _is_dated_episode(draft, candidate))
    if twin and not repeats.needs_review(twin, candidate.content):
        return write.repeat(twin)
    if keyed := holder_of_key(actor, write.owner, place, candidate.content.key):
        _require_reach(actor, keyed)
        require_no_erasure(keyed)
        if outranks(keyed, candidate):
            return write.outdated(keyed)
        return write.store(restrictions.follow_pauses(keyed, candidate))
    if corrected := _corrected_since(actor, candidate, learned_at):
        return write.outdated(corrected)
    return write.store(restrictions.follow_pauses(write.new_memory(), candidate))


def if_forgotten(
    actor: Actor, place: Place, candidate: Version, learned_at: datetime | None
) -> Verdict | None:
    if not _is_relayed(actor, candidate):
        return None
    reason = retractions.deleted_after(learned_at or _LONG_AGO, candidate, place.purpose.slug)
    reason = reason or blocks.objection(actor, candidate)
    return Verdict((reason,)) if reason else None


def _corrected_since(actor: Actor, candidate: Version, learned_at: datetime | None) -> Memory | None:
    if learned_at == actor.started_at or candidate.owner_id != candidate.worked_for_id:
        return None
    return retractions.corrected_after(learned_at or _LONG_AGO, candidate)


def _is_relayed(actor: Actor, candidate: Version) -> bool:
    """Whoever types or pastes something in themselves knows what they are doing."""
    imported = candidate.source == Source.IMPORT and not isinstance(actor, PersonActor)
    return imported or isinstance(actor, AgentActor)


def _is_dated_episode(draft: Draft, candidate: Version) -> bool:
    """An episode that its writer calls one happened now, unless it is imported from no one knows when."""
    happened_now = draft.kind == Kind.EPISODE and draft.source != Source.IMPORT
    return candidate.kind == Kind.EPISODE and (draft.observed_at is not None or happened_now)


def _twin(candidate: Version, same_day: bool) -> Version | None:
    """With `same_day`, the same words about another day are about another event."""
    twins = _standing_with_digest(candidate.owner_id, candidate.digest)
    day = timezone.localdate(candidate.observed_at)
    for each in twins:
        revived = _may_revive(candidate) and each.memory.is_superseded
        if revived or Restriction.UNDECIDED in each.memory.restrictions:
            continue
        if not same_day or timezone.localdate(each.observed_at) == day:
            return each
    return None


@prepared
def _standing_with_digest(owner_id: UUID, digest: bytes | memoryview) -> QuerySet[Version]:
    return Version.objects.filter(
        owner_id=owner_id,
        digest=digest,
        state__in=[State.CURRENT, State.PENDING],
        memory__head__isnull=False,
        memory__expires_at__gt=Now(),
        expires_at__gt=Now(),
    ).order_by("state")


def holder_of_key(actor: Actor, owner: Owner, place: Place, key: str | None) -> Memory | None:
    digest = transitions.key_digest(owner.id, place.purpose.slug, key)
    memory = live().filter(owner=owner, key_digest=digest).first() if digest else None
    if memory and memory.has_expired:
        retention.expire(actor, owner, [memory])
        return live().filter(id=memory.id).first()
    return memory


def _require_reach(actor: Actor, keyed: Memory) -> None:
    """A bound key, or another tenant, must not overwrite a shared memory that it cannot even see."""
    confined = actor.subject_id or keyed.origin_tenant_id != actor.tenant_id
    if confined and keyed.status != Status.REJECTED and not reachable(actor).filter(id=keyed.id).exists():
        raise Conflict(_("Someone else’s memory has that key. Use another."), code="key_taken")


def require_no_erasure(memory: Memory) -> None:
    """A change would be erased along with it."""
    if Restriction.UNDECIDED in memory.restrictions:
        message = _(
            "This memory waits for a decision in an erasure, and cannot be changed. Propose a new one."
        )
        raise Conflict(message, code="awaits_erasure")


def _may_revive(candidate: Version) -> bool:
    """What was set aside by a decision comes back only on a person's word."""
    return candidate.source in {*authority.PERSON, Source.STAFF} or candidate.author_type == ActorType.PERSON


def outranks(memory: Memory, candidate: Version) -> bool:
    if memory.is_superseded:
        return not _may_revive(candidate) or candidate.observed_at < memory.updated_at
    if memory.status == Status.REJECTED or (memory.is_shared and memory.status != Status.ACTIVE):
        return False
    standing, sent = (
        authority.precedence(each.source, each.reaffirmed_at or each.observed_at)
        for each in (memory.shown, candidate)
    )
    return standing > sent
