"""Which memories a new wording is compared with."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from django.db.models import Q, QuerySet
from django.utils import timezone

from governance.models import Agent, Owner, TeamMember
from governance.people.subjects import leaving_ids
from governance.vocabulary import Scope
from memories.language import embedding, encoder_files, keywords, search_terms
from memories.language.features import Floats
from memories.models import Memory, Version
from memories.search import cache
from memories.search.space import unit
from memories.versions.snapshots import Snapshot
from memories.vocabulary import Status

NEIGHBOURS = 60


@dataclass(frozen=True)
class Neighbour:
    memory: Snapshot
    similarity: float | None
    vector: Floats | None  # the encoder's, if that is what recall uses


def nearest(version: Version, among: Iterable[Owner]) -> list[Neighbour]:
    text = version.content.text
    embedded = version.embedded if embedding.reads(text) else None
    terms, now, scored = dict.fromkeys(search_terms.words_and_dates(text)), timezone.now(), []
    for index in cache.indexes_of(list(among)):
        matches = index.match(terms).with_meaning(embedded)
        closeness = matches.cosines.copy()
        for posting in matches.postings.values():
            closeness[posting.slots] += 0.1
        slots = np.argsort(-closeness)[: 2 * NEIGHBOURS].tolist()
        for slot, other in zip(slots, index.entries(slots), strict=True):
            if (
                other
                and other.status == Status.ACTIVE
                and other.expires_at > now
                and _is_peer(version, other)
            ):
                similarity = float(matches.cosines[slot]) or None
                vector = index.vector_of(slot) if similarity and index.model == encoder_files.NAME else None
                scored.append((closeness[slot], Neighbour(other, similarity, vector)))
    return [neighbour for _score, neighbour in sorted(scored, key=lambda each: -each[0])[:NEIGHBOURS]]


def nearest_of(version: Version, others: Iterable[Version]) -> list[Neighbour]:
    """The same among versions that no index holds, such as those that wait for review."""
    ours, terms, scored = version.embedded, set(keywords.terms(version.content.text)), []
    for other in others:
        snapshot, theirs = Snapshot.of(other.memory, other), other.embedded
        if not _is_peer(version, snapshot):
            continue
        vector = unit(theirs.vector) if ours and theirs and ours.model == theirs.model else None
        similarity = float(vector @ unit(ours.vector)) if ours and vector is not None else None
        neighbour = Neighbour(
            snapshot, similarity, vector if other.embedding_model == encoder_files.NAME else None
        )
        scored.append(
            ((similarity or 0) + 0.1 * len(terms.intersection(keywords.terms(snapshot.text))), neighbour)
        )
    return [neighbour for _score, neighbour in sorted(scored, key=lambda each: -each[0])[:NEIGHBOURS]]


def _is_peer(version: Version, other: Snapshot) -> bool:
    related = (
        other.id in {version.memory_id, *version.derived_from} or version.memory_id in other.derived_from
    )
    same_use = other.purpose == version.memory.purpose or other.scope == Scope.GLOBAL
    return same_use and not related and other.valid_until is None


def recalled_beside(version: Version) -> QuerySet[Owner]:
    """Return its own owner, and those of the wider scopes."""
    applies = Q(id__in=[version.owner_id, version.tenant_id])
    if not version.memory.is_shared:
        applies |= Q(id__in=TeamMember.objects.filter(subject_id=version.owner_id).values("team_id"))
        applies |= Q(
            id__in=Agent.objects.filter(purposes__contains=[version.memory.purpose]).values("application_id")
        )
    return Owner.objects.filter(applies, generation__gt=0)


def narrower_owners(memory: Memory) -> QuerySet[Owner]:
    """The reverse of `recalled_beside`: those whose later memories will be compared with this one."""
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
