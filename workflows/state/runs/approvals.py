"""A run's request for leave to do one exact thing. Staff decide it in the review queue."""

import json
import uuid
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from audit.vocabulary import Action, Decision
from governance.actions import action
from governance.actors import Actor, AgentActor, SystemActor
from governance.errors import Conflict, Invalid
from governance.events import record_all
from governance.models import Review, Staff
from governance.models.base import found
from governance.people.subjects import find_subject
from governance.permissions import Permission
from governance.vault import keys
from workflows.models.runs import Approval, Run
from workflows.state.content import code, exact, screened
from workflows.state.runs import access, refusals, tool_rules, transitions
from workflows.state.runs.lifecycle import MAX_NAME_BYTES
from workflows.state.runs.transitions import about

KIND = "action"
MAX_PER_RUN = 100
MAX_ARGUMENT_BYTES = 16 * 1024  # someone has to read all of it
MAX_NOTE_BYTES = 4000
DEFAULT_LIFE = timedelta(days=1)
LONGEST_LIFE = timedelta(days=30)


@dataclass(frozen=True, repr=False)
class Act:
    tool: str
    resource: str | None = None
    arguments: dict[str, Any] = field(default_factory=dict)

    def digest(self, run: Run) -> str:
        parts = self.tool, self.resource or "", json.dumps(self.arguments, sort_keys=True)
        return keys.cipher(run.owner_id).digest("action", str(run.id), *parts).hex()


def visible_approvals(actor: Actor) -> QuerySet[Approval]:
    return Approval.objects.filter(run__in=access.visible_runs(actor)).select_related("review", "run")


def access_approval(actor: Actor, approval_id: UUID) -> Approval:
    return found(visible_approvals(actor).filter(id=approval_id).first())


@action(Permission.STATE_WRITE)
def request_approval(
    actor: AgentActor, run_id: UUID, act: Act, note: str | None = None, life: timedelta = DEFAULT_LIFE
) -> tuple[Approval, bool]:
    """Return the approval, and whether it is new. Asking again for one that is live gives that one."""
    _check(act)
    run = transitions.locked_run(actor, run_id)
    access.require_purpose(actor, run)
    transitions.require_unfinished(run)
    actor, verdict = access.within(actor, run), tool_rules.verdict_on(actor.id, act.tool)
    if verdict.effect == tool_rules.Effect.DENY:
        raise refusals.recorded(actor, refusals.denial(), act.tool, run, run.subject_id)
    digest, earlier = act.digest(run), list(run.approvals.select_related("review"))
    if same := [each for each in earlier if each.review.digest == digest and each.is_live]:
        return same[0], False
    if len(earlier) >= MAX_PER_RUN:
        raise Conflict(_("A run can ask for up to %d approvals.") % MAX_PER_RUN, code="run_full")

    # The rule says who decides. An agent that could choose would pick the most lenient team.
    review = _open_review(run, digest, (verdict.rule and verdict.rule.team_id) or run.tenant_id)
    approval = Approval.objects.create(
        id=review.id,
        review=review,
        run=run,
        owner_id=run.owner_id,
        subject_id=run.subject_id,
        tool=act.tool,
        resource=act.resource,
        arguments=act.arguments,
        note=screened("note", note, MAX_NOTE_BYTES),
        expires_at=min(timezone.now() + life, run.timeout_at),
    )
    record_all(actor, [replace(about(Action.APPROVAL_REQUESTED, approval), decision=Decision.HOLD)])
    if run.status != Run.Status.WAITING:
        transitions.move(actor, run, Run.Status.WAITING)
    run.awaits_approval = True
    transitions.touch(run)
    return approval, True


@action(Permission.STATE_WRITE)
def withdraw_approval(actor: AgentActor, approval_id: UUID) -> None:
    run = transitions.locked_run(actor, access_approval(actor, approval_id).run_id)
    approval = access_approval(actor, approval_id)
    if not approval.is_live:
        raise refusals.not_usable(approval)
    transitions.withdraw(actor, run, [approval])


def _check(act: Act) -> None:
    """A secret is refused here, since redacting it would hide a part of the action from its reviewer."""
    code("tool", act.tool)
    if not act.resource:
        raise Invalid("resource", _("Name the one thing that the action is done to."))
    exact("resource", act.resource, MAX_NAME_BYTES)
    exact("arguments", act.arguments, MAX_ARGUMENT_BYTES)


def _open_review(run: Run, digest: str, owner_id: UUID) -> Review:
    review_id = uuid.uuid4()
    return Review.objects.create(
        id=review_id,
        kind=KIND,
        target_id=review_id,
        item_id=review_id,
        owner_id=owner_id,
        digest=digest,
        proposer_ids=_requesters(run),
    )


def _requesters(run: Run) -> list[UUID]:
    """Return the person whom the run is for, and whoever its actor names: a person, or staff by email."""
    ids = {run.subject_id}
    if run.actor:
        ids.update(Staff.objects.filter(user__email__iexact=run.actor).values_list("user_id", flat=True))
        with suppress(Invalid):  # it could not be anyone's id
            person = find_subject(SystemActor(tenant_id=run.tenant_id), run.actor)
            ids.add(person.id if person else None)
    return sorted(filter(None, ids))
