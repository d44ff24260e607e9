"""The record of each recall: which versions were supplied, and why."""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from django.utils.translation import gettext as _

from audit.log import Detail
from audit.vocabulary import Action
from governance.actions import action
from governance.actors import Actor, AgentActor, PersonActor
from governance.events import NewEvent, record, record_all
from governance.grants.reveals import Shown, reveal_if_granted
from governance.models.base import found
from governance.permissions import Permission
from governance.tenancy import INSTALLATION_ID, in_tenant
from memories import screening
from memories.access.allowance import Allowance
from memories.access.loaders import reachable, snapshots_of_versions
from memories.access.masking import masked
from memories.access.uses import visible_traces
from memories.models import Trace, Use, Version
from memories.recall.selection import Supply
from memories.search.ranking import MEANING_FLOOR
from memories.versions.snapshots import Snapshot, texts_given
from memories.vocabulary import Omission, State


@dataclass(frozen=True)
class Supplied:
    use: Use
    memory: Snapshot | None  # None once it is gone, or where the reader cannot reach it

    @property
    def why(self) -> str:
        return why(self.use)


@dataclass(frozen=True)
class LeftOut:
    id: UUID
    version: int
    reason: Omission
    text: str | None


@dataclass(frozen=True)
class Explanation:
    trace: Trace
    query: str | None
    supplied: list[Supplied]
    left_out: Sequence[LeftOut] = ()

    @property
    def results(self) -> list[Supplied]:
        return [each for each in self.supplied if not each.use.standing]

    @property
    def standing(self) -> list[Supplied]:
        return [each for each in self.supplied if each.use.standing]


def without_secrets(query: str) -> str:
    return screening.redact(query, screening.find_said_secrets(query))


def leave(
    actor: AgentActor,
    subject_id: UUID | None,
    allowance: Allowance,
    query: str | None,
    model: str,
    supply: Supply,
) -> Explanation:
    """The query is kept as it is given, so it comes `without_secrets`."""
    hits, purpose = [*supply.results, *supply.standing], allowance.purpose.slug
    trace = Trace(
        agent_id=actor.id,
        subject_id=subject_id,
        purpose=purpose,
        query=query,
        embedding_model=model,
        correlation_id=actor.correlation_id,
        policy_version=allowance.policy.version,
        left_out=[
            {"id": str(hit.memory.id), "version": hit.memory.version, "reason": why}
            for hit, why in supply.left_out.items()
        ],
    )
    uses = [
        Use(
            memory_id=hit.memory.id,
            version=hit.memory.version,
            standing=position >= len(supply.results),
            score=hit.score,
            meaning=hit.meaning,
            keywords=hit.keywords,
            recency=hit.recency,
            confidence=hit.confidence,
            outdated_by=hit.outdated_by,
            as_update=hit.as_update,
        )
        for position, hit in enumerate(hits)
    ]
    trace.uses = uses
    details: dict[str, Detail] = {"purpose": purpose, "memories": texts_given(hit.memory for hit in hits)}
    if query and not supply.results:
        details["empty"] = True
    used = NewEvent(
        Action.MEMORY_USED, trace, subject_id, details=details, policy_version=trace.policy_version
    )
    record_all(actor, [used], [trace])
    return Explanation(
        trace, trace.query, [Supplied(use, hit.memory) for use, hit in zip(uses, hits, strict=True)]
    )


@action(Permission.MEMORIES_READ, Permission.AUDIT_READ)
def explain(actor: Actor, trace_id: UUID, *, only_current: bool = False) -> Explanation:
    """Staff get the ids, scores and shared text. For the query and private text, they need a grant."""
    trace = found(visible_traces(actor).filter(id=trace_id).first())
    actor = reveal_if_granted(actor, trace.subject_id, Shown.TRACES, trace)
    uses = trace.uses
    omitted = {UUID(each["id"]): each for each in trace.left_out}
    if isinstance(actor, AgentActor):
        # That a paused or too sensitive memory matches its query is more than an agent should learn.
        omitted = {
            key: each
            for key, each in omitted.items()
            if each["reason"] not in {Omission.SUPPRESSED, Omission.ABOVE_CEILING, Omission.POLICY}
        }
    numbers = {use.memory_id: use.version for use in uses} | {
        key: each["version"] for key, each in omitted.items()
    }
    snapshots = _snapshots(actor, numbers)
    if len(snapshots) < len(numbers):
        with in_tenant(INSTALLATION_ID):
            snapshots |= _snapshots(actor, numbers)
    supplied = [Supplied(use, snapshots.get(use.memory_id)) for use in uses]
    if only_current:
        supplied = [each for each in supplied if each.memory and each.memory.state == State.CURRENT]
    if isinstance(actor, AgentActor):
        given = texts_given(each.memory for each in supplied if each.memory)
        record(actor, Action.TRACE_READ, trace, subject_id=trace.subject_id, memories=given)
    elif not isinstance(actor, PersonActor):
        record(actor, Action.TRACE_READ, trace, subject_id=trace.subject_id)
    texts = (
        {} if isinstance(actor, AgentActor) else {key: snapshot.text for key, snapshot in snapshots.items()}
    )
    return Explanation(
        trace,
        trace.query if actor.can(Permission.MEMORIES_READ) else masked(actor, trace.subject_id, trace.query),
        supplied,
        [
            LeftOut(key, each["version"], Omission(each["reason"]), texts.get(key) or None)
            for key, each in omitted.items()
        ],
    )


def _snapshots(actor: Actor, numbers: dict[UUID, int]) -> dict[UUID, Snapshot]:
    candidates = Version.objects.filter(
        memory__in=reachable(actor).filter(id__in=numbers), number__in=numbers.values()
    ).select_related("memory")
    supplied = [version for version in candidates if numbers[version.memory_id] == version.number]
    return {each.id: each for each in snapshots_of_versions(actor, supplied)}


def why(use: Use) -> str:
    if use.as_update:
        return _("It updates an older memory, and takes that one’s place.")
    if use.standing:
        return _("A standing memory, supplied whatever the question.")
    if not use.keywords:
        return _("Close in meaning to the question.")
    if use.meaning < MEANING_FLOOR:
        return _("Shares words or a date with the question.")
    return _("Close in meaning to the question, and shares words or a date with it.")
