"""Compares each new wording with its neighbours. It only flags: deciding is for people."""

from collections.abc import Iterable, Iterator
from uuid import UUID

import numpy as np
from django.db.models import Q, QuerySet
from django.dispatch import receiver
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from audit.log import Detail
from audit.vocabulary import Action
from governance import jobs
from governance.actors import StaffActor, SystemActor
from governance.db.changes import assign
from governance.events import record
from governance.journal import records
from governance.models import Agent, Job, Owner, TeamMember
from governance.people import owners, teams
from governance.people.subjects import leaving_ids
from governance.vocabulary import Scope
from memories.access.loaders import reachable
from memories.conflicts.detection import Judgement, Relation, analyse, compare
from memories.conflicts.opinions import SecondOpinion
from memories.language import embedding, search_terms
from memories.models import Conflict, Memory, Version
from memories.search import cache
from memories.versions.snapshots import Snapshot
from memories.vocabulary import Kind, State, Status

NEIGHBOURS = 60
MOST_PER_MEMORY = 5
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
    found = {version.id: list(clashes(version, opinion)) for version in batch}
    owners.lock(owner_id)
    for version in uncompared().filter(id__in=found).select_related("memory"):
        _reconsider_all(version, found[version.id])
        _flag(actor, version, found[version.id])
        if version.kind != Kind.EPISODE and _narrower_owners(version.memory).exists():
            jobs.enqueue(actor, compare_with_narrower, version.id)
    Version.objects.filter(id__in=found).update(compared=True)
    return jobs.Progress("comparing", len(batch), uncompared().count())


@jobs.job_kind("memories.compare_narrower", _("Look for conflicts with a shared memory"))
def compare_with_narrower(actor: SystemActor, job: Job) -> jobs.Progress:
    """A shared memory can reach everyone, so this takes a few owners at a time, and asks no model."""
    serving = Version.objects.filter(state=State.CURRENT, memory__status=Status.ACTIVE)
    version = serving.filter(id__in=[job.target_id], memory__head__isnull=False).first()
    if version is None:
        return jobs.Progress("comparing")
    left = _narrower_owners(version.memory).order_by("id")
    if not (batch := list(left.filter(id__gt=job.cursor or UUID(int=0))[:_OWNERS_AT_ONCE])):
        return jobs.Progress("comparing")
    found = {owner.id: pairs for owner in batch if (pairs := list(clashes(version, among=[owner])))}
    for owner_id in owners.lock_all(found):
        still_theirs = Memory.objects.filter(owner_id=owner_id, head__isnull=False)
        _flag(actor, version, [each for each in found[owner_id] if still_theirs.filter(id=each[0].id)])
    assign(job, cursor=batch[-1].id)
    return jobs.Progress("comparing", len(batch), left.filter(id__gt=batch[-1].id).count())


def clashes(
    version: Version, opinion: SecondOpinion | None = None, among: Iterable[Owner] = ()
) -> Iterator[tuple[Snapshot, Judgement]]:
    """Look `among` these owners' memories: by default, in the version's own scope and the wider ones."""
    claim, count = analyse(version.content.text), 0
    for position, (other, similarity) in enumerate(_neighbours(version, among or _owners(version))):
        judgement = compare(claim, other.text, similarity)
        if judgement is None and opinion:
            judgement = opinion.judge(version, other, similarity, position)
        if judgement:
            yield other, judgement
            if (count := count + 1) == MOST_PER_MEMORY:
                return


def _neighbours(version: Version, among: Iterable[Owner]) -> list[tuple[Snapshot, float | None]]:
    """Return the nearest memories that would be recalled with it, and their similarity if known."""
    text = version.content.text
    if version.kind == Kind.EPISODE:
        return []  # things that happened do not contradict each other
    embedded = version.embedded if embedding.reads(text) else None
    terms, now, scored = dict.fromkeys(search_terms.words_and_dates(text)), timezone.now(), []
    for owner in among:
        with cache.index_of(owner) as index:
            matches = index.match(terms, embedded)
        closeness = matches.cosines.copy()
        for posting in matches.postings.values():
            closeness[list(posting)] += 0.1
        for slot in np.argsort(-closeness)[: 2 * NEIGHBOURS].tolist():
            other = matches.entries[slot]
            if (
                other
                and other.status == Status.ACTIVE
                and other.expires_at > now
                and _is_peer(version, other)
            ):
                scored.append((closeness[slot], other, float(matches.cosines[slot]) or None))
    return [
        (other, similarity)
        for _score, other, similarity in sorted(scored, key=lambda each: -each[0])[:NEIGHBOURS]
    ]


def _is_peer(version: Version, other: Snapshot) -> bool:
    related = (
        other.id in {version.memory_id, *version.derived_from} or version.memory_id in other.derived_from
    )
    same_use = other.purpose == version.memory.purpose or other.scope == Scope.GLOBAL
    return same_use and not related and other.kind != Kind.EPISODE and other.valid_until is None


def _owners(version: Version) -> QuerySet[Owner]:
    applies = Q(id__in=[version.owner_id, version.tenant_id])
    if not version.memory.is_shared:
        applies |= Q(id__in=TeamMember.objects.filter(subject_id=version.owner_id).values("team_id"))
        applies |= Q(
            id__in=Agent.objects.filter(purposes__contains=[version.memory.purpose]).values("application_id")
        )
    return Owner.objects.filter(applies, generation__gt=0)


def _narrower_owners(memory: Memory) -> QuerySet[Owner]:
    """The reverse of `_owners`: those whose later memories will be compared with this one."""
    stocked = Owner.objects.filter(generation__gt=0).exclude(id__in=leaving_ids())
    agents = Agent.objects.filter(application_id=memory.owner_id, purposes__contains=[memory.purpose])
    match memory.scope:
        case Scope.TENANT:
            return stocked.filter(scope__in=[Scope.USER, Scope.TEAM, Scope.APPLICATION])
        case Scope.TEAM:
            members = TeamMember.objects.filter(team_id=memory.owner_id)
            return stocked.filter(id__in=members.values("subject_id"))
        case Scope.APPLICATION if agents.exists():
            return stocked.filter(scope=Scope.USER)
    return stocked.none()


def _involving(memory: Memory) -> QuerySet[Conflict]:
    return Conflict.objects.filter(Q(older=memory) | Q(newer=memory))


def _reconsider_all(version: Version, found: list[tuple[Snapshot, Judgement]]) -> None:
    for conflict in _involving(version.memory).filter(
        created_at__lt=version.served_from, older__head__isnull=False, newer__head__isnull=False
    ):
        _reconsider(conflict, version, {other.id for other, _judgement in found})


def _flag(actor: SystemActor, version: Version, found: list[tuple[Snapshot, Judgement]]) -> None:
    memory = version.memory
    for other, judgement in found:
        if _involving(memory).filter(Q(older_id=other.id) | Q(newer_id=other.id)).exists():
            continue
        is_newer = (version.observed_at, version.created_at) > (other.observed_at, other.recorded_at)
        older_id, newer_id = (other.id, memory.id) if is_newer else (memory.id, other.id)
        conflict = Conflict(
            older_id=older_id, newer_id=newer_id, kind=judgement.relation, rule=judgement.rule
        )
        narrower = memory if memory in conflict.narrowest else conflict.narrowest[0]
        conflict.owner_id = narrower.owner_id
        conflict.save(force_insert=True)
        details: dict[str, Detail] = {
            "kind": judgement.relation,
            "pair": [older_id, newer_id],
            **narrower.event_details,
        }
        record(actor, Action.CONFLICT_FOUND, conflict, subject_id=narrower.subject_id, **details)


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
    if clashing.isdisjoint({conflict.older_id, conflict.newer_id}) and compare(older, newer, None) is None:
        conflict.delete()
    elif conflict.loser_id == version.memory_id and (
        not conflict.is_exception or _is_new_rule(conflict, version)
    ):
        assign(conflict, resolution="", resolved_at=None)  # the loser has been said again, or changed


def _is_new_rule(exception: Conflict, version: Version) -> bool:
    """Whether the wider memory now says something else, which ends an exception that was made to it."""
    then = (
        version.memory.versions.filter(served_from__lte=exception.resolved_at).order_by("served_from").last()
    )
    judgement = then and compare(then.content.text, version.content.text, None)
    return then is None or bool(judgement and judgement.relation == Relation.CONTRADICTION)
