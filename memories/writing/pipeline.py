"""The path of every new memory, whether it comes alone or in a batch.

Screening and embedding are slow, so they come before the owner's lock. The policy or the person's choices can
change while a write waits for that lock, so under it the context is loaded again and the write judged again.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from uuid import UUID, uuid4

from governance.actors import Actor
from governance.db.locks import note_global_write
from governance.errors import Refusal
from governance.models import Owner
from governance.models.base import found
from governance.people import owners
from governance.people.context import Context
from governance.people.subjects import context_for, register_all
from governance.tenancy import INSTALLATION_ID, within
from governance.vocabulary import Scope
from memories.admission import candidates
from memories.admission.drafts import Address, Draft
from memories.admission.inspection import inspect
from memories.admission.judging import Case, Verdict, judge
from memories.admission.placement import locate
from memories.content import MAX_TEXT
from memories.language import embedding
from memories.writing import weighing
from memories.writing.examining import check_parents, examine
from memories.writing.leads import Leads, load_with_leads
from memories.writing.outcomes import Admission, Write, refuse, store_new


@dataclass(repr=False)
class Entry:
    """One memory on its way in. The pipeline fills in all but the first three fields."""

    address: Address
    draft: Draft
    memory_id: UUID = field(default_factory=uuid4)  # if it becomes a new memory
    admission: Admission | None = None
    refusal: Refusal | None = None  # in place of an admission, if it could not even be judged
    case: Case | None = None
    verdict: Verdict | None = None

    @property
    def subject_id(self) -> UUID | None:
        return self.case.place.subject_id if self.case else None


@dataclass(repr=False)
class Allowed:
    """An entry that admission has not refused so far."""

    entry: Entry
    case: Case


def admit(actor: Actor, entries: Sequence[Entry], *, shows: bool = False) -> None:
    """Global memories are stored in another tenant, so they cannot be mixed with others."""
    vectors = embedding.Vectors()
    if embedding.is_local():  # the model works while the texts are screened, which seldom changes them
        texts = (entry.draft.content.text for entry in entries)
        vectors.begin(text for text in texts if len(text) <= MAX_TEXT)
    allowed = screen(actor, entries)
    for entry in entries:
        if entry.case and entry.verdict and entry.verdict.refuses:
            entry.admission = refuse(actor, entry.case, entry.verdict)
    if not allowed:
        return
    vectors.finish([each.case.inspection.content.text for each in allowed])
    _register_strangers(actor, allowed)

    (home,) = {
        INSTALLATION_ID if each.case.place.scope == Scope.GLOBAL else actor.tenant_id for each in allowed
    }
    if home != actor.tenant_id:
        note_global_write(actor.tenant_id)
    with within(home):
        locked = owners.lock_all(each.case.place.owner_id for each in allowed)
    context, all_leads = load_with_leads(actor, [each.case for each in allowed])
    # What a newer policy redacts has other digests than those that were looked for.
    rules_changed = context.policy.rules != allowed[0].case.rules
    writes = []
    for each, leads in zip(allowed, all_leads, strict=True):
        entry, case = each.entry, _under(context, each)
        entry.case, entry.verdict = case, judge(case)
        if entry.verdict.refuses:
            entry.admission = refuse(actor, case, entry.verdict)
            continue
        check_parents(actor, case.place, entry.draft.derived_from)  # one may have been deleted meanwhile
        owner, embedded = found(locked.get(case.place.owner_id)), vectors.of(case.inspection.content.text)
        write = write_of(actor, context, entry, owner, embedded, Leads() if rules_changed else leads)
        writes.append((entry, replace(write, shows=shows)))
    with within(home):
        _settle(writes)


def screen(actor: Actor, entries: Sequence[Entry]) -> list[Allowed]:
    """Give each entry its verdict or its refusal, and change nothing."""
    context = context_for(actor, {entry.address.subject for entry in entries})
    place_at, allowed = cache(partial(locate, actor, context)), []
    for entry in entries:
        try:
            entry.case = examine(actor, context, place_at(entry.address), entry.draft)
        except Refusal as refusal:
            entry.refusal = refusal
            continue
        entry.verdict = judge(entry.case)
        if not entry.verdict.refuses:
            allowed.append(Allowed(entry, entry.case))
    return allowed


def write_of(
    actor: Actor,
    context: Context,
    entry: Entry,
    owner: Owner,
    embedded: embedding.Embedded | None,
    leads: Leads,
    kind: type[Write] = Write,
) -> Write:
    case, verdict = found(entry.case), found(entry.verdict)
    candidate = candidates.build(actor, case, entry.draft, verdict, embedded)
    return kind(actor, context, case, owner, verdict, candidate, leads=leads, new_id=entry.memory_id)


def _register_strangers(actor: Actor, allowed: Sequence[Allowed]) -> None:
    strangers = [
        (each, name)
        for each in allowed
        if not each.case.place.subject_id and (name := each.entry.address.subject)
    ]
    people = register_all(actor, {name for _each, name in strangers}) if strangers else {}
    for each, name in strangers:
        each.case = replace(each.case, place=replace(each.case.place, subject_id=people[name].id))


def _under(context: Context, allowed: Allowed) -> Case:
    """A policy that is activated later still has a higher version than the write's, so its job finds it."""
    case, rules = allowed.case, context.policy.rules
    return replace(
        case,
        rules=rules,
        policy_version=context.policy.version,
        place=replace(case.place, purpose=context.purposes[case.place.purpose.slug]),
        inspection=case.inspection if rules == case.rules else inspect(allowed.entry.draft.content, rules),
        choices=context.choices(case.place.subject_id),
    )


def _settle(writes: Sequence[tuple[Entry, Write]]) -> None:
    """New memories are gathered and stored in one statement, or sooner if a later write may meet one."""
    new: list[tuple[Entry, Write]] = []

    def store_gathered() -> None:
        for (entry, _write), admission in zip(new, store_new([write for _entry, write in new]), strict=True):
            entry.admission = admission
        new.clear()

    for entry, write in writes:
        if write.leads.twin or write.leads.key:
            store_gathered()
        entry.admission = weighing.settle(write, entry.draft)
        if entry.admission is None:
            new.append((entry, write))
    store_gathered()
