"""The one way in. Every new memory and every correction is judged by admission, then stored here."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any
from uuid import UUID

from django.utils import timezone
from django.utils.translation import gettext as _

from governance import owners, reviews
from governance.acting import action
from governance.actors import Actor, StaffActor
from governance.errors import Conflict, Invalid, NotFound
from governance.models import Owner
from governance.permissions import Permission
from governance.subjects import ensure_subject
from governance.tenancy import INSTALLATION_ID, in_tenant
from governance.vocabulary import Scope
from memories import approval, authority, candidates, expiry, versions
from memories.access import access_memory, live, locked_memory
from memories.admission import Effect, judge
from memories.drafts import Address, Draft
from memories.models import Memory, Version
from memories.outcomes import Admission, Write, refuse
from memories.placement import Place, locate, place_of
from memories.recall import embedding
from memories.vocabulary import State, Status

WRITE = Permission.MEMORIES_WRITE, Permission.SHARED_WRITE


@action(*WRITE)
def remember(actor: Actor, address: Address, draft: Draft) -> Admission:
    place, draft = locate(actor, address), draft.changed(source=candidates.source_for(actor, draft.source))
    verdict = judge(actor, place, draft)
    if verdict.has(Effect.REFUSE):
        return refuse(actor, place, verdict)
    _check_parents(actor, place, draft)
    embedded = embedding.embed(draft.content.text)
    if place.subject_id is None and address.subject is not None:
        place = replace(place, subject_id=ensure_subject(actor, address.subject).id)
    with in_tenant(INSTALLATION_ID if place.scope == Scope.GLOBAL else actor.tenant_id):
        owner = owners.lock(place.owner_id)
        candidate = candidates.build(actor, place, draft, embedded)
        write = Write(actor, place, owner, candidate, verdict)
        if twin := _twin(candidate):
            return write.repeat(twin)
        if keyed := _holder_of_key(actor, owner, place, draft):
            return write.outdated(keyed) if _outranks(keyed, candidate) else write.store(keyed)
        return write.store(
            Memory(
                owner=owner, scope=place.scope, purpose=place.purpose.slug, origin_tenant_id=actor.tenant_id
            )
        )


@action(*WRITE)
def correct(
    actor: Actor, memory_id: UUID, changes: Mapping[str, Any], subject: str | None = None
) -> Admission:
    """Make a new version from the one that stands. `changes` are fields of `Draft` or `Content`."""
    with locked_memory(actor, memory_id) as (owner, memory):
        if memory.has_expired:
            raise NotFound
        return _revise(actor, owner, memory, memory.shown, changes, subject)


@action(Permission.REVIEWS_DECIDE)
def resubmit(actor: StaffActor, review_id: UUID, digest: str, changes: Mapping[str, Any]) -> Admission:
    """Edit a proposal that waits for review. The editor can then no longer approve it."""
    review, owner = reviews.lock_unchanged(actor, review_id, digest)
    memory, proposed = approval.proposal(review)
    return _revise(actor, owner, memory, proposed, changes)


def _revise(
    actor: Actor,
    owner: Owner,
    memory: Memory,
    base: Version,
    changes: Mapping[str, Any],
    subject: str | None = None,
) -> Admission:
    with in_tenant(actor.tenant_id):
        place = place_of(actor, memory, base, subject)
        draft = candidates.redraft(actor, base, changes)
        verdict = judge(actor, place, draft)
        if verdict.has(Effect.REFUSE):
            return refuse(actor, place, verdict, memory)
        if "derived_from" in changes:
            _check_parents(actor, place, draft)
    keyed = _holder_of_key(actor, owner, place, draft)
    if keyed and keyed != memory:
        raise Conflict(_("Another memory has that key. Change or delete that one."), code="key_taken")
    candidate = candidates.build(actor, place, draft, embedding.embed(draft.content.text))
    write = Write(actor, place, owner, candidate, verdict)
    if candidates.says_the_same(candidate, base) and base.state != State.REJECTED and not memory.is_withheld:
        return write.repeat(base)
    # Whether an edit to a shared memory is better than what it replaces is for its reviewer to say.
    if not memory.is_shared and _outranks(memory, candidate):
        return write.outdated(memory)
    return write.store(memory)


def _twin(candidate: Version) -> Version | None:
    return (
        Version.objects.filter(
            owner_id=candidate.owner_id,
            digest=candidate.digest,
            state__in=[State.CURRENT, State.PENDING],
            memory__head__isnull=False,
            memory__expires_at__gt=timezone.now(),
            expires_at__gt=timezone.now(),
        )
        .select_related("memory__head")
        .order_by("state")
        .first()
    )


def _holder_of_key(actor: Actor, owner: Owner, place: Place, draft: Draft) -> Memory | None:
    digest = versions.key_digest(owner.id, place.purpose.slug, draft.content.key)
    memory = live().filter(owner=owner, key_digest=digest).first() if digest else None
    if memory and memory.has_expired:
        expiry.expire(actor, owner, [memory])
        return live().filter(id=memory.id).first()
    return memory


def _outranks(memory: Memory, candidate: Version) -> bool:
    if memory.status != Status.ACTIVE:
        return False
    current = memory.shown
    standing = authority.precedence(current.source, current.reaffirmed_at or current.observed_at)
    return standing > authority.precedence(candidate.source, candidate.observed_at)


def _check_parents(actor: Actor, place: Place, draft: Draft) -> None:
    for parent_id in draft.derived_from:
        try:
            with access_memory(actor, parent_id) as parent:
                if not parent.is_shared and parent.owner_id != place.subject_id:
                    raise NotFound
        except NotFound:
            message = _("%s is not a memory of this person, or a shared one.") % parent_id
            raise Invalid("derived_from", message, code="unknown_memory") from None
