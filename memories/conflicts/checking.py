"""Compares each new wording with its neighbours. It only flags: deciding is for people."""

from collections.abc import Iterator
from uuid import UUID

import numpy as np
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from audit.log import Detail
from audit.vocabulary import Action
from governance import jobs, owners
from governance.actors import StaffActor, SystemActor
from governance.changes import assign
from governance.events import record
from governance.models import Agent, Job, Owner, TeamMember
from governance.vocabulary import Scope
from memories.access import reachable
from memories.conflicts.detection import Judgement, analyse, compare
from memories.conflicts.opinions import SecondOpinion
from memories.models import Conflict, Version
from memories.recall import cache, embedding, keywords
from memories.recall.index import unit
from memories.snapshots import Snapshot
from memories.vocabulary import Kind, State, Status

NEIGHBOURS = 60
MOST_PER_MEMORY = 5
_BATCH = 20


def uncompared() -> QuerySet[Version]:
    return Version.objects.filter(compared=False, state=State.CURRENT, memory__head__isnull=False)


def uncompared_in_reach(actor: StaffActor) -> int:
    """Count the shared memories whose conflicts, if they have any, are not known yet."""
    return uncompared().filter(memory__in=reachable(actor).values("id")).count()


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
        _flag(actor, version, found[version.id])
    Version.objects.filter(id__in=found).update(compared=True)
    return jobs.Progress("comparing", len(batch), uncompared().count())


def clashes(version: Version, opinion: SecondOpinion | None = None) -> Iterator[tuple[Snapshot, Judgement]]:
    claim, count = analyse(version.content.text), 0
    for position, (other, similarity) in enumerate(_neighbours(version)):
        judgement = compare(claim, other.text, similarity)
        if judgement is None and opinion:
            judgement = opinion.judge(version, other, similarity, position)
        if judgement:
            yield other, judgement
            if (count := count + 1) == MOST_PER_MEMORY:
                return


def _neighbours(version: Version) -> list[tuple[Snapshot, float | None]]:
    """Return the nearest memories that would be recalled with it, and their similarity if known."""
    text = version.content.text
    if version.kind == Kind.EPISODE:
        return []  # things that happened do not contradict each other
    known = (
        version.embedding is not None
        and version.embedding_model == embedding.model_name()
        and embedding.reads(text)
    )
    direction = unit(version.embedding) if known and version.embedding is not None else None
    terms, now, scored = dict.fromkeys(keywords.dated_terms(text)), timezone.now(), []
    for owner in _owners(version):
        with cache.index_of(owner) as index:
            matches = index.match(terms, direction)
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


def _flag(actor: SystemActor, version: Version, found: list[tuple[Snapshot, Judgement]]) -> None:
    memory = version.memory
    involving = Conflict.objects.filter(Q(older=memory) | Q(newer=memory))
    for conflict in involving.filter(
        created_at__lt=version.served_from, older__head__isnull=False, newer__head__isnull=False
    ):
        _reconsider(conflict, version, {other.id for other, _judgement in found})
    for other, judgement in found:
        if involving.filter(Q(older_id=other.id) | Q(newer_id=other.id)).exists():
            continue
        is_newer = (version.observed_at, version.created_at) > (other.observed_at, other.recorded_at)
        older_id, newer_id = (other.id, memory.id) if is_newer else (memory.id, other.id)
        conflict = Conflict.objects.create(
            owner_id=memory.owner_id,
            older_id=older_id,
            newer_id=newer_id,
            kind=judgement.relation,
            rule=judgement.rule,
        )
        details: dict[str, Detail] = {
            "kind": judgement.relation,
            "pair": [older_id, newer_id],
            **memory.whereabouts,
        }
        record(actor, Action.CONFLICT_FOUND, conflict, subject_id=memory.subject_id, **details)


def _reconsider(conflict: Conflict, version: Version, clashing: set[UUID]) -> None:
    """One side has a new wording. A dismissal stands, as does a decision whose loser is set aside."""
    if conflict.resolution and (
        conflict.loser_id is None or any(each.is_superseded for each in conflict.sides)
    ):
        return
    older, newer = (each.shown.content.text for each in conflict.sides)
    if clashing.isdisjoint({conflict.older_id, conflict.newer_id}) and compare(older, newer, None) is None:
        conflict.delete()
    elif conflict.loser_id == version.memory_id and conflict.owner_id == version.owner_id:
        assign(conflict, resolution="", resolved_at=None)  # what was set aside has been said again
