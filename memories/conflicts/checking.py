"""The jobs that compare each new wording with its neighbours."""

from uuid import UUID

from django.db.models import QuerySet
from django.dispatch import receiver
from django.utils.translation import gettext_lazy as _

from governance import jobs
from governance.actors import StaffActor, SystemActor
from governance.db.changes import assign
from governance.journal import records
from governance.models import Job, TeamMember
from governance.people import owners, teams
from memories.access.loaders import reachable
from memories.conflicts import reinstating
from memories.conflicts.detection import Relation, compare
from memories.conflicts.finding import Clash, clashes, may_replace
from memories.conflicts.flagging import flag, involving
from memories.conflicts.neighbours import narrower_owners
from memories.conflicts.opinions import SecondOpinion
from memories.models import Conflict, Memory, Version
from memories.vocabulary import Kind, State, Status

_BATCH = 20
_OWNERS_AT_ONCE = 50


def uncompared() -> QuerySet[Version]:
    return Version.objects.filter(compared=False, state=State.CURRENT, memory__head__isnull=False)


def uncompared_in_reach(actor: StaffActor) -> int:
    """Count the shared memories whose conflicts, if they have any, are not known yet."""
    return uncompared().filter(memory__in=reachable(actor).values("id")).count()


@receiver(teams.member_added)
def _compare_again(member: TeamMember, **_signal: object) -> None:
    """Queue a new member's memories for comparison, since they are now recalled beside the team's."""
    if Memory.objects.filter(owner_id=member.team_id, head__isnull=False).exists():
        Version.objects.filter(owner_id=member.subject_id, state=State.CURRENT).update(compared=False)


@jobs.job_kind("memories.compare", _("Look for conflicts"))
def compare_new(actor: SystemActor, job: Job) -> jobs.Progress:
    owner_id = uncompared().values_list("owner_id", flat=True).order_by("created_at").first()
    if owner_id is None:
        return jobs.Progress("comparing")
    batch = list(
        uncompared().filter(owner_id=owner_id).select_related("memory").order_by("created_at")[:_BATCH]
    )
    # A second opinion can be slow, so the judging is done before the lock is taken.
    opinion = SecondOpinion(actor)
    found = {version.id: clashes(version, opinion) for version in batch}
    owners.lock(owner_id)
    for version in uncompared().filter(id__in=found).select_related("memory").order_by("created_at"):
        _reconsider_all(actor, version, found[version.id])
        for clash in found[version.id]:
            flag(actor, version, clash)
        if version.kind != Kind.EPISODE and narrower_owners(version.memory).exists():
            jobs.enqueue(actor, compare_with_narrower, version.id)
    Version.objects.filter(id__in=found).update(compared=True, is_new=False)
    return jobs.Progress("comparing", len(batch), uncompared().count())


@jobs.job_kind("memories.compare_narrower", _("Look for conflicts with a shared memory"))
def compare_with_narrower(actor: SystemActor, job: Job) -> jobs.Progress:
    """A shared memory can reach everyone, so this takes a few owners at a time, and asks no model."""
    serving = Version.objects.filter(state=State.CURRENT, memory__status=Status.ACTIVE)
    version = serving.filter(id__in=[job.target_id], memory__head__isnull=False).first()
    if version is None:
        return jobs.Progress("comparing")
    left = narrower_owners(version.memory).order_by("id")
    if not (batch := list(left.filter(id__gt=job.cursor or UUID(int=0))[:_OWNERS_AT_ONCE])):
        return jobs.Progress("comparing")
    found = {owner.id: pairs for owner in batch if (pairs := clashes(version, among=[owner]))}
    for owner_id in owners.lock_all(found):
        still_theirs = Memory.objects.filter(owner_id=owner_id)
        for clash in (each for each in found[owner_id] if still_theirs.filter(id=each.other.id)):
            flag(actor, version, clash)
    assign(job, cursor=batch[-1].id)
    return jobs.Progress("comparing", len(batch), left.filter(id__gt=batch[-1].id).count())


def _reconsider_all(actor: SystemActor, version: Version, found: list[Clash]) -> None:
    for conflict in involving(version.memory).filter(
        created_at__lt=version.served_from, older__head__isnull=False, newer__head__isnull=False
    ):
        if conflict.automatic and conflict.older.is_superseded:
            _reconsider_update(actor, conflict)
        else:
            _reconsider(conflict, version, {each.other.id for each in found})


def _reconsider_update(actor: SystemActor, conflict: Conflict) -> None:
    """No one chose this, so it ends when "Moved to Leeds" is corrected to "Visited Leeds"."""
    older, newer = (each.shown.content.text for each in conflict.sides)
    if _wording_at(conflict.newer, conflict) != newer and not may_replace(older, newer):
        reinstating.bring_back(actor, owners.lock(conflict.owner_id), conflict.older)


def _reconsider(conflict: Conflict, version: Version, clashing: set[UUID]) -> None:
    """Judge a conflict again after one side was reworded.

    A dismissal stands, as does a decision whose loser is set aside.
    """
    if conflict.resolution and (
        conflict.loser_id is None or any(each.is_superseded for each in conflict.sides)
    ):
        return
    older, newer = (each.shown.content.text for each in conflict.sides)
    records.keep(Conflict, [conflict.id] if conflict.resolution else [])
    if version.memory_id == conflict.older_id and version.observed_at > conflict.newer.shown.observed_at:
        assign(conflict, outdates=False, automatic=False)  # it is no longer the older
    if clashing.isdisjoint({conflict.older_id, conflict.newer_id}) and compare(older, newer, None) is None:
        conflict.delete()
    elif conflict.loser_id == version.memory_id and (
        not conflict.is_exception or _is_new_rule(conflict, version)
    ):
        assign(conflict, resolution="", resolved_at=None)  # the loser has been said again, or changed


def _is_new_rule(exception: Conflict, version: Version) -> bool:
    """Whether the wider memory now says something else, which ends an exception that was made to it."""
    then = _wording_at(version.memory, exception)
    judgement = then and compare(then, version.content.text, None)
    return then is None or bool(judgement and judgement.relation == Relation.CONTRADICTION)


def _wording_at(memory: Memory, decision: Conflict) -> str | None:
    version = memory.versions.filter(served_from__lte=decision.resolved_at).order_by("served_from").last()
    return version.content.text if version else None
