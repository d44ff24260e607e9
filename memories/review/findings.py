"""What screening has newly found in stored memories: an admin sees the effect, and then applies it."""

import hashlib
from collections import Counter
from dataclasses import dataclass

from django.db.models import Count, QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from audit.vocabulary import Action, Decision
from governance import jobs, policy
from governance.actions import action
from governance.actors import Actor, SystemActor
from governance.errors import Conflict
from governance.events import NewEvent, record, record_all
from governance.models import Job, Owner, PolicyVersion
from governance.people import owners
from governance.people.context import load_context
from governance.permissions import Permission
from governance.policy import Rules, Treatment
from governance.vocabulary import Scope
from memories.admission.inspection import edition, inspect
from memories.admission.judging import categories_in
from memories.language import encoder
from memories.lifecycle import enforcement
from memories.models import Version
from memories.review.rescreening import BATCH, SPECIAL_CATEGORY, WAITING_FOR_THE_MODEL, unscreened
from memories.versions import proposals, transitions
from memories.versions.unenforced import treatments
from memories.vocabulary import Awaits, State, Status


@dataclass(frozen=True)
class Outlook:
    """Counts of wordings, earlier ones included. One can be counted under several findings and effects."""

    unscreened: int
    found: int
    by_finding: dict[str, int]
    deleted: int
    held: int
    awaiting_consent: int
    redacted: int
    digest: str


def unapplied(rules: Rules) -> QuerySet[Version]:
    return Version.objects.filter(screened_with=edition(rules), memory__head__isnull=False).exclude(
        findings=[]
    )


def outlook(actor: Actor) -> Outlook:
    actor.require(Permission.SETUP_READ)
    active = policy.active()
    by_finding: Counter[str] = Counter()
    effects: Counter[str] = Counter()
    groups = unapplied(active.rules).values_list("findings", "state", "memory__scope", "memory__status")
    rows = sorted(groups.annotate(Count("id")))
    for findings, state, scope, status, count in rows:
        by_finding.update(dict.fromkeys(findings, count))
        due = treatments(active.rules, findings, ())
        if Treatment.CONSENT in due and scope != Scope.USER:
            due = due - {Treatment.CONSENT} | {Treatment.HOLD}
        if state not in {State.CURRENT, State.PENDING} or status == Status.SUPERSEDED:
            due -= {Treatment.HOLD, Treatment.CONSENT}
        effects.update(dict.fromkeys(due, count))
    return Outlook(
        unscreened=unscreened(active.rules).count(),
        found=sum(row[-1] for row in rows),
        by_finding=dict(by_finding.most_common()),
        deleted=effects[Treatment.REFUSE],
        held=effects[Treatment.HOLD],
        awaiting_consent=effects[Treatment.CONSENT],
        redacted=effects[Treatment.REDACT],
        digest=hashlib.sha256(repr((active.version, rows)).encode()).hexdigest(),
    )


@action(Permission.SETUP_WRITE)
def apply(actor: Actor, digest: str) -> Outlook:
    """`digest` is that of the outlook which the admin has seen."""
    seen = outlook(actor)
    if seen.unscreened:
        raise Conflict(
            _("Screening has not finished, so the effect is not known yet."), code="still_screening"
        )
    if not seen.found:
        raise Conflict(_("There are no findings to apply."), code="no_findings")
    if digest != seen.digest:
        raise Conflict(_("The effect has changed since you saw it. Look again."), code="stale")
    if not Job.objects.filter(Job.UNFINISHED, kind=apply_findings.name).exists():
        record(
            actor, Action.FINDINGS_APPLIED, PolicyVersion.in_force(), found=seen.found, deleted=seen.deleted
        )
        jobs.enqueue(actor, apply_findings)
    return seen


@jobs.job_kind("memories.apply_findings", gettext_lazy("Apply what screening has found"))
def apply_findings(actor: SystemActor, job: Job) -> jobs.Progress:
    in_force = PolicyVersion.in_force()
    rules = policy.Policy.of(in_force).rules
    owner_id = unapplied(rules).values_list("owner_id", flat=True).first()
    if owner_id is None or (in_force.activated_at and in_force.activated_at > job.created_at):
        return jobs.Progress("applying")  # under a newer policy, the effect is not the one that was seen
    if encoder.load(download=True) is None:
        return WAITING_FOR_THE_MODEL
    owner = owners.lock(owner_id)
    version_ids = list(unapplied(rules).filter(owner=owner).values_list("id", flat=True)[:BATCH])
    for version_id in version_ids:
        if version := unapplied(rules).select_related("memory__head").filter(id=version_id).first():
            _adopt(actor, owner, version, rules)
    jobs.enqueue(actor, enforcement.apply_policy)
    return jobs.Progress("applying", len(version_ids), unapplied(rules).count())


def _adopt(actor: SystemActor, owner: Owner, version: Version, rules: Rules) -> None:
    """Turn its findings into labels. The policy's own job then refuses, holds or redacts by those."""
    memory, is_special = version.memory, SPECIAL_CATEGORY in version.findings
    version.labels, version.findings = sorted({*version.labels, *version.findings}), []
    version.checked_under = 0
    if is_special:
        version.categories = sorted(
            {*(version.categories or ()), *categories_in(inspect(version.content, rules))}
        )
    if memory.head_id == version.id:
        memory.head = version
    is_live = version.state in {State.CURRENT, State.PENDING} and not memory.is_superseded
    context = load_context([memory.subject_id])
    if not (is_special and is_live) or (
        not memory.is_shared
        and context.choices(memory.subject_id).cover(
            context.purposes[memory.purpose], version.categories or ()
        )
    ):
        version.save()
        transitions.save(owner, memory)
        return
    if memory.is_shared:
        proposals.send_back(actor, owner, version, [SPECIAL_CATEGORY])
    else:
        proposals.send_back(actor, owner, version, [], Awaits.CONSENT)
    details = memory.event_details | {"version": version.number, "held": True}
    record_all(
        actor, [NewEvent(Action.POLICY_APPLIED, memory, memory.subject_id, Decision.HOLD, details=details)]
    )
