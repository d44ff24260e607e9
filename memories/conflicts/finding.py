"""What a wording clashes with: by the rules, by the judge of updates, or in a model's opinion."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from operator import itemgetter

import numpy as np

from governance.models import Owner
from memories.conflicts import neighbours
from memories.conflicts.detection import Judgement, Relation, analyse, compare, replacing
from memories.conflicts.neighbours import Neighbour
from memories.conflicts.opinions import SecondOpinion
from memories.language import encoder
from memories.models import Version
from memories.versions.snapshots import Snapshot
from memories.vocabulary import Kind

MOST_PER_MEMORY = 5
UPDATE = Judgement(Relation.CONTRADICTION, "update")
PROPOSED = Judgement(Relation.CONTRADICTION, "model")
_JUDGED = 3  # of the neighbours, since each takes a pass of the encoder
_READ_FOR_THEIR_TOPIC = 12  # where recall uses another model, so that the encoder's vectors are not stored
_AS_GOOD = 0.5  # in log-odds below the best candidate


@dataclass(frozen=True)
class Clash:
    other: Snapshot
    judgement: Judgement
    is_sure: bool = False  # that the newer has replaced all that the older says
    is_faint: bool = False  # only the judge of updates has found it, and is not sure


def clashes(
    version: Version, opinion: SecondOpinion | None = None, among: Iterable[Owner] = ()
) -> list[Clash]:
    """Look `among` these owners' memories: by default, in the version's own scope and the wider ones."""
    return clashes_with(
        version, neighbours.nearest(version, among or neighbours.recalled_beside(version)), opinion
    )


def clashes_with(
    version: Version, near: Sequence[Neighbour], opinion: SecondOpinion | None = None
) -> list[Clash]:
    found = {each.other.id: each for each in _by_rules(version, near, opinion)}
    with suppress(encoder.Unavailable):
        for update in _updates(version, [each for each in near if each.memory.owner_id == version.owner_id]):
            known = found.setdefault(update.other.id, update)
            if update.is_sure and known.judgement.relation == Relation.CONTRADICTION:
                found[update.other.id] = replace(known, is_sure=True)
    return sorted(found.values(), key=lambda each: not each.is_sure)[:MOST_PER_MEMORY]


def is_newer(version: Version, other: Snapshot) -> bool:
    return (version.observed_at, version.created_at) > (other.observed_at, other.recorded_at)


def may_replace(older: str, newer: str) -> bool:
    if not (replacing.can_read(older) and replacing.can_read(newer)):
        return False
    judge = replacing.shipped()
    return bool(judge.odds(*replacing.read([older, newer])) >= judge.likely)


def could_replace_whole(older: str, newer: str) -> bool:
    """Whether both are on one topic, and the older says nothing besides."""
    if not (replacing.can_read(older) and replacing.can_read(newer)):
        return False
    judge, (old, new) = replacing.shipped(), replacing.read([older, newer])
    return replacing.is_one_own_fact(old) and bool(
        judge.topics.nearness(old.vector, new.vector) >= judge.related
    )


def _by_rules(version: Version, near: Sequence[Neighbour], opinion: SecondOpinion | None) -> Iterator[Clash]:
    # Things that happened do not contradict each other.
    lasting = [each for each in near if Kind.EPISODE not in {each.memory.kind, version.kind}]
    claim = analyse(version.content.text)
    for position, each in enumerate(lasting):
        judgement = compare(claim, each.memory.text, each.similarity)
        if judgement is None and opinion:
            judgement = opinion.judge(version, each.memory, each.similarity, position)
        if judgement:
            yield Clash(each.memory, judgement)


def _updates(version: Version, near: Sequence[Neighbour]) -> Iterator[Clash]:
    """Yield what it most likely replaces or, if it is dated back, what replaces it."""
    # One that came later makes its own comparison, in which it can choose among all its candidates.
    since = version.served_from or version.created_at
    earlier = [
        each for each in near if each.memory.recorded_at <= since and replacing.can_read(each.memory.text)
    ]
    if not (earlier and replacing.can_read(version.content.text)):
        return
    judge, [note] = replacing.shipped(), replacing.read([version.content.text])
    others, judged = _on_its_topic(note, earlier), []
    for other, theirs in zip(others, replacing.read([each.text for each in others]), strict=True):
        older, newer = (theirs, note) if is_newer(version, other) else (note, theirs)
        judged.append((judge.odds(older, newer), other, replacing.can_replace_whole(older, newer)))
    judged.sort(key=itemgetter(0), reverse=True)
    for rank, (odds, other, is_whole) in enumerate(judged):
        if odds >= max(judge.likely, min(judged[0][0] - _AS_GOOD, judge.sure)):
            is_sure = bool(odds >= judge.sure)
            yield Clash(other, UPDATE, is_sure=is_sure and is_whole and rank == 0, is_faint=not is_sure)


def _on_its_topic(note: replacing.Note, near: Sequence[Neighbour]) -> list[Snapshot]:
    vectors = [each.vector for each in near if each.vector is not None]
    if len(vectors) < len(near):
        near = near[:_READ_FOR_THEIR_TOPIC]
        vectors = [each.vector for each in replacing.read([each.memory.text for each in near])]
    if not vectors:
        return []
    judge = replacing.shipped()
    nearness = judge.topics.nearness(np.array(vectors), note.vector)
    return [near[at].memory for at in np.argsort(-nearness)[:_JUDGED] if nearness[at] >= judge.related]
