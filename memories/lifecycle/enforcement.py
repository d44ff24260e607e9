"""Applies a new policy to the memories that exist, and says beforehand what that would do.

A policy only ever takes away. A looser one does not revive, release or prolong anything.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import product

from django.db.models import Count, F, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from audit.vocabulary import Action, Decision
from governance import jobs, policy, reviews
from governance.actions import action
from governance.actors import Actor, SystemActor
from governance.events import NewEvent, record_all
from governance.models import Job, Owner, PolicyVersion, Purpose
from governance.people import owners
from governance.people.context import Context, load_context
from governance.permissions import Permission
from governance.policy import Policy, Rules, Treatment, drafting
from governance.policy.purposes import all_purposes
from governance.vocabulary import Scope, Source
from memories.admission import candidates
from memories.admission.inspection import inspect
from memories.admission.judging import sensitivity_of
from memories.language import embedding
from memories.lifecycle import deletion
from memories.models import Version
from memories.versions import held, lifetimes, proposals, transitions
from memories.versions.unenforced import treatments
from memories.vocabulary import Awaits, Kind, State, Status

_BATCH = 100


@dataclass(frozen=True)
class Impact:
    """Counts of memories and of changes that wait. One can be counted under several of the last four."""

    deleted: int = 0
    held: int = 0
    redacted: int = 0
    shortened: int = 0
    expired: int = 0  # of the shortened ones, those whose new life is over already


def preview(actor: Actor, rules: Rules) -> Impact:
    actor.require(Permission.SETUP_READ)
    counts: Counter[str] = Counter()
    labelled = _in_use_or_waiting().exclude(labels=[])
    for labels, held_for, status, count in labelled.values_list(
        "labels", "held_for", "memory__status"
    ).annotate(Count("id")):
        due = treatments(rules, labels, held_for)
        counts.update(dict.fromkeys(due - {Treatment.HOLD} if status == Status.SUPERSEDED else due, count))
    lives = _shortening(rules, all_purposes().values())
    return Impact(counts[Treatment.REFUSE], counts[Treatment.HOLD], counts[Treatment.REDACT], **lives)


def preview_retention(actor: Actor, purpose: Purpose, days: int) -> Impact:
    """Return what it would do to keep the purpose's memories for that many days."""
    actor.require(Permission.SETUP_READ)
    if days >= purpose.retention_days:
        return Impact()
    return Impact(**_shortening(policy.active().rules, [Purpose(slug=purpose.slug, retention_days=days)]))


def _in_use_or_waiting() -> QuerySet[Version]:
    wordings = Version.objects.filter(state__in=[State.CURRENT, State.PENDING], expires_at__gt=timezone.now())
    return wordings.filter(memory__head__isnull=False)


def _shortening(rules: Rules, purposes: Iterable[Purpose]) -> dict[str, int]:
    now = timezone.now()
    shortened = expired = Q(pk__in=[])
    guesses = Q(source=Source.MODEL_INFERENCE, confirmed_at=None, memory__scope=Scope.USER)
    for purpose, kind, unverified in product(purposes, Kind, (False, True)):
        life = lifetimes.life(rules, purpose, kind, unverified=unverified)
        group = Q(memory__purpose=purpose.slug, kind=kind) & (guesses if unverified else ~guesses)
        shortened |= group & Q(kept_until__gt=F("kept_from") + life)
        expired |= group & Q(kept_from__lte=now - life)
    counted = {"shortened": Count("id", filter=shortened), "expired": Count("id", filter=expired)}
    return _in_use_or_waiting().aggregate(**counted)


@action(Permission.SETUP_WRITE)
def activate_policy(actor: Actor, number: int) -> PolicyVersion:
    version = drafting.activate_version(actor, number)
    reviews.finish_approved(actor)
    jobs.enqueue(actor, apply_policy)
    return version


def unchecked(active: Policy | None = None) -> QuerySet[Version]:
    return Version.objects.filter(
        checked_under__lt=(active or policy.active()).version, memory__head__isnull=False
    )


@jobs.job_kind("memories.apply_policy", _("Apply the policy to existing memories"))
def apply_policy(actor: SystemActor, job: Job) -> jobs.Progress:
    owner_id = unchecked().values_list("owner_id", flat=True).order_by("checked_under").first()
    if owner_id is None:
        reviews.finish_approved(actor)  # a restore brings back a policy without activating it
        return jobs.Progress("checking")
    owner = owners.lock(owner_id)
    context = load_context()  # once, so that a newer policy is not taken for applied
    active = context.policy
    version_ids = list(unchecked(active).filter(owner=owner).values_list("id", flat=True)[:_BATCH])
    for version_id in version_ids:
        # Loaded one by one, since what happens to one version can change its memory's others.
        if version := unchecked(active).select_related("memory__head").filter(id=version_id).first():
            _apply(actor, owner, version, context)
    Version.objects.filter(id__in=version_ids).update(checked_under=active.version)
    # One more batch follows the last owner's, so that reviews are finished without this lock.
    return jobs.Progress("checking", len(version_ids), unchecked().count() or 1)


def _apply(actor: SystemActor, owner: Owner, version: Version, context: Context) -> None:
    active, rules = context.policy, context.policy.rules
    memory, needed = version.memory, treatments(rules, version.labels, version.held_for)
    if Treatment.REFUSE in needed:
        deletion.remove_versions(actor, owner, [version.id])
        return
    is_live = version.state in {State.CURRENT, State.PENDING} and version.expires_at > timezone.now()
    changes = {
        "redacted": Treatment.REDACT in needed
        and _keep_original(actor, version, active)
        and _redact(version, rules),
        "shortened": _shorten(version, rules, context.purposes.get(memory.purpose)),
        "held": Treatment.HOLD in needed and is_live and not memory.is_superseded,
    }
    if not any(changes.values()):
        return
    if memory.head_id == version.id:
        memory.head, memory.expires_at = version, version.expires_at
    if changes["held"] or (version.state == State.PENDING and Awaits.REVIEW in version.awaits):
        held_for = [label for label in version.labels if rules.treatment(label) == Treatment.HOLD]
        proposals.send_back(actor, owner, version, held_for)
    else:
        version.save()
        transitions.save(owner, memory)
    details = memory.event_details | {"version": version.number, **changes}
    decision = Decision.HOLD if changes["held"] else Decision.ALLOW
    record_all(actor, [NewEvent(Action.POLICY_APPLIED, memory, memory.subject_id, decision, details=details)])


def _keep_original(actor: SystemActor, version: Version, active: Policy) -> bool:
    """Under a hold, set the words aside in a version that nobody is shown. Return whether to go on."""
    if not held.is_held(version.memory_id):
        return True
    if version.expires_at <= timezone.now():
        return False  # it is such a version already
    original, memory = transitions.copy_of(version, actor), version.memory
    memory.last_number += 1
    original.number, original.state, original.expires_at = memory.last_number, State.REPLACED, timezone.now()
    original.checked_under = active.version
    original.save()
    return True


def _redact(version: Version, rules: Rules) -> bool:
    """This is the one change to a version's words: a redaction that left the original would be none."""
    version.content, version.indexed = inspect(version.content, rules).content, False
    version.labels = [label for label in version.labels if rules.treatment(label) != Treatment.REDACT]
    version.sensitivity = sensitivity_of([*version.labels, *version.findings])
    version.digest = candidates.digest_of(version.owner_id, version.memory.purpose, version.content)
    version.text_digest = candidates.text_digest_of(version.owner_id, version.content)
    version.embedded = embedding.embed(version.content.text)
    return True


def _shorten(version: Version, rules: Rules, purpose: Purpose | None) -> bool:
    if purpose is None:  # a global memory may carry another tenant's
        return False
    unverified = not version.is_verified and not version.memory.is_shared
    latest = version.kept_from + lifetimes.life(rules, purpose, version.kind, unverified=unverified)
    if version.kept_until <= latest:
        return False
    version.kept_until, version.expires_at = latest, min(latest, version.expires_at)
    return True
