"""Weighs a candidate against what its owner has, and has forgotten."""

from django.utils import timezone
from django.utils.translation import gettext as _

from audit.vocabulary import ActorType
from governance.actors import Actor, AgentActor, PersonActor
from governance.errors import Conflict
from governance.vocabulary import Source
from memories import models
from memories.access.loaders import live, reachable
from memories.admission.drafts import Draft
from memories.admission.judging import Verdict
from memories.lifecycle import blocks, retention, retractions
from memories.models import Memory, Version
from memories.review import rejections
from memories.versions import authority, transitions
from memories.vocabulary import Kind, Restriction, State, Status
from memories.writing import repeats
from memories.writing.outcomes import Admission, Write


def settle(write: Write, draft: Draft) -> Admission | None:
    """Under the owner's lock, deal with a candidate that is forgotten, repeated, outdated or has a known key.

    Return None if it is none of these, and so is to become a new memory.
    """
    candidate = write.candidate
    if forgotten := if_forgotten(write):
        return write.refuse(forgotten)
    twin = _twin(candidate, _is_dated_episode(draft, candidate)) if write.leads.twin else None
    if twin and not repeats.needs_review(twin, candidate.content):
        return write.repeat(twin)
    if rejected := if_rejected(write):
        return write.refuse(rejected)
    if keyed := holder_of_key(write):
        _require_reach(write.actor, keyed)
        require_no_erasure(keyed)
        return write.outdated(keyed) if outranks(keyed, candidate) else write.store(keyed)
    if corrected := _corrected_since(write):
        return write.outdated(corrected)
    return None


def if_forgotten(write: Write) -> Verdict | None:
    case, candidate, reason = write.case, write.candidate, None
    if not _is_relayed(write.actor, candidate):
        return None
    if write.leads.deletions:
        merged_ids = () if case.place.is_shared else case.choices.merged_ids
        reason = retractions.deleted_after(case.learned_at, candidate, case.place.purpose.slug, merged_ids)
    if write.leads.blocks and not reason:
        reason = blocks.objection(write.actor, candidate)
    return Verdict((reason,)) if reason else None


def if_rejected(write: Write) -> Verdict | None:
    place = write.case.place
    reason = rejections.objection(write.candidate, place.purpose.slug) if place.is_shared else None
    return Verdict((reason,)) if reason else None


def _corrected_since(write: Write) -> Memory | None:
    case = write.case
    if not write.leads.corrections or case.learned_at == write.actor.started_at or case.place.is_shared:
        return None
    return retractions.corrected_after(case.learned_at, write.candidate)


def _is_relayed(actor: Actor, candidate: Version) -> bool:
    """Whether an agent or a file brings it. Blocks do not bind someone who types it in themselves."""
    imported = candidate.source == Source.IMPORT and not isinstance(actor, PersonActor)
    return imported or isinstance(actor, AgentActor)


def _is_dated_episode(draft: Draft, candidate: Version) -> bool:
    """Whether it is an episode whose day is known. One without a date happened now, unless imported."""
    happened_now = draft.kind == Kind.EPISODE and draft.source != Source.IMPORT
    return candidate.kind == Kind.EPISODE and (draft.observed_at is not None or happened_now)


def _twin(candidate: Version, same_day: bool) -> Version | None:
    """Return the version that says the same. With `same_day`, it must be about the same day too."""
    now, day = timezone.now(), timezone.localdate(candidate.observed_at)
    twins = Version.objects.filter(
        owner_id=candidate.owner_id,
        digest=candidate.digest,
        state__in=[State.CURRENT, State.PENDING],
        memory__head__isnull=False,
        memory__expires_at__gt=now,
        expires_at__gt=now,
    )
    for each in twins.select_related("memory").order_by("state"):
        revived = each.memory.is_superseded and (_may_revive(candidate) or _is_true_again(each, candidate))
        if revived or Restriction.UNDECIDED in each.memory.restrictions:
            continue
        if not same_day or timezone.localdate(each.observed_at) == day:
            return each
    return None


def holder_of_key(write: Write) -> Memory | None:
    owner = write.owner
    digest = transitions.key_digest(owner.id, write.case.place.purpose.slug, write.candidate.content.key)
    memory = live().filter(owner=owner, key_digest=digest).first() if digest and write.leads.key else None
    if memory and memory.has_expired:
        retention.expire(write.actor, owner, [memory])
        return live().filter(id=memory.id).first()
    return memory


def _require_reach(actor: Actor, keyed: Memory) -> None:
    """A bound key, or another tenant, must not overwrite a shared memory that it cannot even see."""
    confined = actor.subject_id or keyed.origin_tenant_id != actor.tenant_id
    if confined and keyed.status != Status.REJECTED and not reachable(actor).filter(id=keyed.id).exists():
        raise Conflict(_("Someone else’s memory has that key. Use another."), code="key_taken")


def require_no_erasure(memory: Memory) -> None:
    """Refuse to change a memory that waits in an erasure, since the change would be erased with it."""
    if Restriction.UNDECIDED in memory.restrictions:
        message = _(
            "This memory waits for a decision in an erasure, and cannot be changed. Propose a new one."
        )
        raise Conflict(message, code="awaits_erasure")


def _may_revive(candidate: Version) -> bool:
    """What was set aside by a decision comes back only on a person's word."""
    return candidate.source in {*authority.PERSON, Source.STAFF} or candidate.author_type == ActorType.PERSON


def _is_true_again(twin: Version, candidate: Version) -> bool:
    """No one decided against what an update has set aside, and people do move back."""
    is_later = candidate.source != Source.IMPORT and candidate.observed_at > twin.memory.updated_at
    return is_later and models.Conflict.objects.filter(older_id=twin.memory_id, automatic=True).exists()


def outranks(memory: Memory, candidate: Version) -> bool:
    if memory.is_superseded:
        return not _may_revive(candidate) or candidate.observed_at < memory.updated_at
    if memory.status == Status.REJECTED or (memory.is_shared and memory.status != Status.ACTIVE):
        return False
    kept, sent = (
        authority.precedence(each.source, each.reaffirmed_at or each.observed_at)
        for each in (memory.shown, candidate)
    )
    return kept > sent
