"""Writing one memory, and correcting one. Both are judged by admission before anything is stored."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any
from uuid import UUID

from django.utils.translation import gettext as _

from governance import reviews
from governance.actions import action
from governance.actors import Actor, StaffActor
from governance.db.locks import note_global_write
from governance.errors import Conflict, NotFound
from governance.models import Owner
from governance.models.base import found
from governance.people.context import Context, load_context
from governance.permissions import Permission
from governance.tenancy import in_tenant
from memories.access.loaders import locked_memory, may_read
from memories.admission import candidates
from memories.admission.drafts import Address, Draft
from memories.admission.judging import judge
from memories.admission.placement import person_behind, place_of
from memories.language import embedding
from memories.lifecycle import superseding
from memories.models import Memory, Version
from memories.review import approval
from memories.vocabulary import Awaits, State
from memories.writing import pipeline, weighing
from memories.writing.examining import examine
from memories.writing.outcomes import Admission, Write, refuse

WRITE = Permission.MEMORIES_WRITE, Permission.SHARED_WRITE
_UNTRUSTED = "untrusted_source"


@action(*WRITE, savepoint=False)
def remember(actor: Actor, address: Address, draft: Draft, *, shows: bool = True) -> Admission:
    """Offer one memory to admission.

    `shows` is False for a caller that passes on the outcome alone, which is then no use of the memory.
    """
    entry = pipeline.Entry(address, draft.changed(source=candidates.source_for(actor, draft.source)))
    pipeline.admit(actor, [entry], shows=shows)
    if entry.refusal:
        raise entry.refusal
    return found(entry.admission)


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
    if memory.tenant_id != actor.tenant_id:
        note_global_write(actor.tenant_id)
    weighing.require_no_erasure(memory)
    with in_tenant(actor.tenant_id):
        person_id = person_behind(actor, memory, base, subject)
        context = load_context([person_id])
        place = place_of(actor, context, memory, person_id)
        draft = (
            candidates.redraft(actor, base, changes)
            if _sees(actor, context, memory, base)
            else candidates.start_over(base, changes)
        )
        case = examine(actor, context, place, draft, inherited=base.derived_from)
        unagreed = case.from_private or Awaits.AGREEMENT in base.awaits
        verdict = judge(replace(case, from_private=unagreed, nameless=person_id is None))
        if verdict.refuses:
            return refuse(actor, case, verdict, memory)
        embedded = embedding.embed(case.inspection.content.text)
        candidate = candidates.build(actor, case, draft, verdict, embedded)
    if base.needed_agreement and not candidate.needed_agreement:
        # A rewording still rests on the person's agreement, and goes if they take that back.
        candidate.needed_agreement, candidate.worked_for_id = True, base.worked_for_id
    if isinstance(actor, StaffActor) and not base.was_admitted and _UNTRUSTED in base.labels:
        # Passing through a reviewer's hands does not make a document's words trustworthy.
        candidate.labels = sorted({*candidate.labels, _UNTRUSTED})
        candidate.held_for = sorted({*candidate.held_for, _UNTRUSTED})
    write = Write(actor, context, case, owner, verdict, candidate, shows, base, sent_text="text" in changes)
    if write.sent_text and (forgotten := weighing.if_forgotten(write)):
        return refuse(actor, case, forgotten, memory)
    keyed = weighing.holder_of_key(write)
    if keyed and keyed != memory:
        raise Conflict(_("Another memory has that key. Change or delete that one."), code="key_taken")
    out_of_use = base.state == State.REJECTED or memory.is_withheld or memory.is_superseded
    same = candidates.says_the_same(candidate, base)
    if not out_of_use and not (same and "text" in changes):
        candidates.keep_dates(candidate, base, changes)
    if same and not out_of_use:
        return write.repeat(base)
    is_new_wording = out_of_use or candidate.digest != base.digest
    if is_new_wording and (rejected := weighing.if_rejected(write)):
        return refuse(actor, case, rejected, memory)
    # Whether an edit to a shared memory is better than what it replaces is for its reviewer to say.
    # Staff who hold a grant have seen what they replace, and answer for it.
    if not memory.is_shared and not actor.sees(memory.owner_id) and weighing.outranks(memory, candidate):
        return write.outdated(memory)
    return write.store(memory)


def _sees(actor: Actor, context: Context, memory: Memory, base: Version) -> bool:
    """Whether the version is open to the actor, apart from its key's permission to read at all."""
    reader = replace(actor, permissions=actor.permissions | {Permission.MEMORIES_READ})
    return may_read(reader, memory, base, context)
