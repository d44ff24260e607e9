"""The one way in. Every new memory and every correction is judged by admission, then stored here."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from datetime import datetime
from typing import Any
from uuid import UUID

from django.utils.translation import gettext as _

from governance import policy, reviews
from governance.actions import action
from governance.actors import Actor, AgentActor, PersonActor, StaffActor
from governance.errors import Conflict, Invalid, NotFound
from governance.models import Owner
from governance.people import owners
from governance.people.choices import choices_of
from governance.people.subjects import ensure_subject
from governance.permissions import Permission
from governance.policy import Policy
from governance.policy.purposes import all_purposes
from governance.tenancy import INSTALLATION_ID, in_tenant, within
from governance.vocabulary import Scope, Source
from memories.access.loaders import access_memory, locked_memory, may_read
from memories.admission import candidates
from memories.admission.drafts import Address, Draft
from memories.admission.inspection import inspect
from memories.admission.judging import Case, Verdict, judge
from memories.admission.placement import Place, locate, place_of
from memories.content import MAX_TEXT, Content
from memories.language import embedding
from memories.lifecycle import restrictions, superseding
from memories.models import Memory, Version
from memories.review import approval
from memories.vocabulary import Awaits, State
from memories.writing import weighing
from memories.writing.outcomes import Admission, Write, refuse

WRITE = Permission.MEMORIES_WRITE, Permission.SHARED_WRITE
_UNTRUSTED = "untrusted_source"


@action(*WRITE)
def remember(actor: Actor, address: Address, draft: Draft, *, shows: bool = True) -> Admission:
    """`shows` is False for a caller that passes on the outcome alone, which is then no use of the memory."""
    # The model works while the text is screened, which seldom changes it.
    sent = draft.content.text
    early = embedding.begin(sent) if embedding.is_local() and len(sent) <= MAX_TEXT else None
    place = locate(actor, address)
    given = draft.changed(source=candidates.source_for(actor, draft.source))
    draft, case = examine(actor, place, given, policy.active())
    if (verdict := judge(case)).refuses:
        return refuse(actor, place, verdict)
    embedded = early.result() if early and draft.content.text == sent else embedding.embed(draft.content.text)
    if place.subject_id is None and address.subject is not None:
        place = replace(place, subject_id=ensure_subject(actor, address.subject).id)
    home = INSTALLATION_ID if place.scope == Scope.GLOBAL else actor.tenant_id
    with within(home):
        owner = owners.lock(place.owner_id)
    case = as_things_stand(replace(case, place=place), given.content)
    if (verdict := judge(case)).refuses:
        return refuse(actor, place, verdict)
    write = Write(
        actor, case.place, owner, verdict, candidate_for(actor, case, draft, verdict, embedded), shows
    )
    if draft.derived_from:
        _derives_from_private(actor, place, draft.derived_from)  # a parent may have been deleted meanwhile
    with within(home):
        return weighing.settle(write, draft, case.learned_at)


def as_things_stand(case: Case, sent: Content) -> Case:
    """The policy, the purpose and the person's choices may have changed while a write waited for its lock.

    A change that comes later still has a higher version than the write's, so its job finds the write. A cut
    in a purpose's retention comes with a new version, which is why the policy is read before the purpose.
    """
    active = policy.active()
    return replace(
        case,
        rules=active.rules,
        policy_version=active.version,
        place=replace(case.place, purpose=all_purposes()[case.place.purpose.slug]),
        inspection=case.inspection if active.rules == case.rules else inspect(sent, active.rules),
        choices=choices_of(case.place.subject_id),
    )


def candidate_for(
    actor: Actor, case: Case, draft: Draft, verdict: Verdict, embedded: embedding.Embedded | None
) -> Version:
    """`embedded` is of the draft's text, which a newer policy may have redacted otherwise."""
    content = case.inspection.content
    if content.text != draft.content.text:
        embedded = embedding.embed(content.text)
    return candidates.build(actor, case, replace(draft, content=content), verdict, embedded)


@action(*WRITE)
def correct(
    actor: Actor,
    memory_id: UUID,
    changes: Mapping[str, Any],
    subject: str | None = None,
    *,
    shows: bool = True,
) -> Admission:
    """Make a new version from the one that stands. `changes` are fields of `Draft` or `Content`."""
    with locked_memory(actor, memory_id) as (owner, memory):
        if memory.has_expired:
            raise NotFound
        return _revise(actor, owner, memory, memory.shown, changes, subject, shows)


@action(Permission.REVIEWS_DECIDE)
def resubmit(actor: StaffActor, review_id: UUID, digest: str, changes: Mapping[str, Any]) -> Admission:
    """Edit a proposal that waits for review. The editor can then no longer approve it."""
    review, owner = reviews.lock_unchanged(actor, review_id, digest)
    memory, proposed = approval.proposal(review)
    admission = _revise(actor, owner, memory, proposed, changes)
    superseding.carry_merges_over(proposed)
    return admission


def _revise(
    actor: Actor,
    owner: Owner,
    memory: Memory,
    base: Version,
    changes: Mapping[str, Any],
    subject: str | None = None,
    shows: bool = True,
) -> Admission:
    weighing.require_no_erasure(memory)
    with in_tenant(actor.tenant_id):
        active, place = policy.active(), place_of(actor, memory, base, subject)
        draft = (
            candidates.redraft(actor, base, changes)
            if _sees(actor, memory, base)
            else candidates.start_over(base, changes)
        )
        draft, case = examine(actor, place, draft, active, inherited=base.derived_from)
        unagreed = case.from_private or Awaits.AGREEMENT in base.awaits
        if (
            verdict := judge(replace(case, from_private=unagreed, nameless=place.subject_id is None))
        ).refuses:
            return refuse(actor, place, verdict, memory)
        candidate = candidates.build(actor, case, draft, verdict, embedding.embed(draft.content.text))
    if base.needed_agreement and not candidate.needed_agreement:
        # A rewording still rests on the person's agreement, and goes if they take that back.
        candidate.needed_agreement, candidate.worked_for_id = True, base.worked_for_id
    if isinstance(actor, StaffActor) and not base.was_admitted and _UNTRUSTED in base.labels:
        # Passing through a reviewer's hands does not make a document's words trustworthy.
        candidate.labels = sorted({*candidate.labels, _UNTRUSTED})
        candidate.held_for = sorted({*candidate.held_for, _UNTRUSTED})
    if "text" in changes and (forgotten := weighing.if_forgotten(actor, place, candidate, case.learned_at)):
        return refuse(actor, place, forgotten, memory)
    keyed = weighing.holder_of_key(actor, owner, place, draft.content.key)
    if keyed and keyed != memory:
        raise Conflict(_("Another memory has that key. Change or delete that one."), code="key_taken")
    write = Write(actor, place, owner, verdict, candidate, shows, base, sent_text="text" in changes)
    out_of_use = base.state == State.REJECTED or memory.is_withheld or memory.is_superseded
    same = candidates.says_the_same(candidate, base)
    if not out_of_use and not (same and "text" in changes):
        candidates.keep_dates(candidate, base, changes)
    if same and not out_of_use:
        return write.repeat(base)
    # Whether an edit to a shared memory is better than what it replaces is for its reviewer to say.
    # Staff who hold a grant have seen what they replace, and answer for it.
    if not memory.is_shared and not actor.sees(memory.owner_id) and weighing.outranks(memory, candidate):
        return write.outdated(memory)
    return write.store(restrictions.follow_pauses(memory, candidate))


def _sees(actor: Actor, memory: Memory, base: Version) -> bool:
    """Whether the version is open to the actor, apart from its key's permission to read at all."""
    return may_read(replace(actor, permissions=actor.permissions | {Permission.MEMORIES_READ}), memory, base)


def examine(
    actor: Actor, place: Place, draft: Draft, active: Policy, inherited: Collection[UUID] = ()
) -> tuple[Draft, Case]:
    """Screen the draft. Return it as it would be kept, and the case for admission to judge."""
    draft.check()
    inspection = inspect(draft.content, active.rules)
    new_parents = [parent for parent in draft.derived_from if parent not in inherited]
    case = Case(
        inspection=inspection,
        source=draft.source,
        place=place,
        rules=active.rules,
        policy_version=active.version,
        choices=choices_of(place.subject_id),
        claimable=actor.sources if isinstance(actor, AgentActor) else None,
        from_private=_derives_from_private(actor, place, new_parents)
        # For staff, the answer would confirm a guess at what is private.
        or (not isinstance(actor, StaffActor) and _repeats_private(place, inspection.content)),
        learned_at=_learned_at(actor, draft),
    )
    return replace(draft, content=inspection.content), case


def _learned_at(actor: Actor, draft: Draft) -> datetime | None:
    if isinstance(actor, PersonActor):
        return actor.started_at  # however old the list that they paste, they are saying it now
    if draft.observed_at is None:
        return None if draft.source == Source.IMPORT else actor.started_at
    return min(actor.started_at, draft.observed_at)


def _derives_from_private(actor: Actor, place: Place, parent_ids: Iterable[UUID]) -> bool:
    """Check that each parent is the person's own or shared, and return whether any is their own."""
    private = False
    for parent_id in parent_ids:
        try:
            with access_memory(actor, parent_id) as parent:
                someone_elses = not parent.is_shared and parent.owner_id != place.subject_id
                # Lineage is followed within one tenant, so it cannot cross to or from the installation.
                if someone_elses or (parent.scope == Scope.GLOBAL) != (place.scope == Scope.GLOBAL):
                    raise NotFound
                if parent.is_quarantined:
                    message = _("%s is quarantined, so nothing can be based on it for now.") % parent_id
                    raise Invalid("derived_from", message, code="quarantined")
                private |= not parent.is_shared
        except NotFound:
            message = _("%s is not a memory of this person, or one shared in their organisation.") % parent_id
            raise Invalid("derived_from", message, code="unknown_memory") from None
    return private


def _repeats_private(place: Place, content: Content) -> bool:
    if not place.is_shared or place.subject_id is None:
        return False
    private = Version.objects.filter(owner_id=place.subject_id, memory__head__isnull=False)
    same = private.filter(text_digest=candidates.text_digest_of(place.subject_id, content))
    return same.exists() or restrictions.repeats_paused(place.subject_id, content.text)
