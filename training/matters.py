"""Fits the judge of whether two notes are on the same matter, by which proposals are grouped."""

import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np
from scipy.linalg import eigh

from memories.conflicts.detection.matters import Judge, features
from memories.conflicts.detection.replacing import Note, Topics, bare
from memories.language.encoder import Encoder
from training import fitting, pairs
from training.examples import FOLDS, files_of

_FALSE_ALARMS = 0.02  # the share of near misses that may pass
_STRANGERS = 40  # from which the nearest is taken as one more near miss
_REPEATS = 4  # of each pair of shared notes, which the pairs of personal ones would otherwise outweigh


@dataclass(frozen=True)
class Block:
    """Matters that are easily confused, each with its wordings."""

    matters: list[list[str]]
    fold: int
    is_shared: bool = True


def load() -> list[Block]:
    chunks = [
        chunk for file in files_of("matters") for chunk in file.read_text("utf-8").strip().split("\n\n")
    ]
    shared = [
        Block([list(map(bare, line.split(" | "))) for line in chunk.splitlines()], position % FOLDS)
        for position, chunk in enumerate(chunks)
    ]
    personal = [
        Block([[each.older, *each.same, *each.updates[1:]], *([text] for text in others)], each.fold, False)
        for each in pairs.load()
        if each.updates
        for others in [[text for text in each.compatible if text not in each.denials][:2]]
    ]
    return shared + personal


def train(encoder: Encoder) -> Judge:
    blocks, chance = load(), random.Random(fitting.SEED)
    texts = sorted({text for block in blocks for matter in block.matters for text in matter})
    notes = {
        text: Note.of(text, vector, np.zeros(0, np.float32))
        for text, vector in zip(texts, encoder.vectors(texts), strict=True)
    }
    rows = []
    for fold in range(FOLDS):
        topics = _topics([each for each in blocks if each.fold != fold], notes)
        for block, one, other, is_same in _pairs(
            [each for each in blocks if each.fold == fold], notes, topics, chance
        ):
            row = features(notes[one], notes[other], topics), is_same, block.is_shared
            rows += [row] * (_REPEATS if block.is_shared else 1)
    inputs, targets, is_shared = (np.array(each) for each in zip(*rows, strict=True))
    hidden, hidden_bias, output = pairs.network(inputs, targets)
    odds = np.maximum(inputs @ hidden + hidden_bias, 0) @ output
    threshold = float(np.quantile(odds[is_shared & ~targets], 1 - _FALSE_ALARMS))
    print(f"{(odds >= threshold)[is_shared & targets].mean():6.1%} of the shared pairs are found")
    topics = _topics(blocks, notes)
    return Judge(topics.centre, topics.axes, hidden, hidden_bias, output, threshold)


def _topics(blocks: Sequence[Block], notes: Mapping[str, Note]) -> Topics:
    """Stretch the directions in which neighbouring matters differ, and the wordings of one do not."""
    within, between, everything = [], [], []
    for block in blocks:
        matters = [[notes[text].vector for text in matter] for matter in block.matters]
        times = 3 * _REPEATS if block.is_shared else 1
        within += [a - b for matter in matters for a, b in combinations(matter, 2)] * times
        between += [a - b for one, other in combinations(matters, 2) for a, b in product(one, other)] * times
        everything += [vector for matter in matters for vector in matter] * times
    inside, apart = (np.array(each).T @ np.array(each) / len(each) for each in (within, between))
    steadied = inside + 0.5 * np.trace(inside) / len(inside) * np.eye(len(inside))
    spreads, axes = eigh(apart + np.cov(np.array(everything).T), steadied)
    return Topics(np.mean(everything, axis=0), (axes * spreads.clip(0) ** 0.5)[:, -192:].astype(np.float32))


def _pairs(
    blocks: Sequence[Block], notes: Mapping[str, Note], topics: Topics, chance: random.Random
) -> Iterator[tuple[Block, str, str, bool]]:
    for block in blocks:
        for matter in block.matters:
            yield from ((block, one, other, True) for one, other in combinations(matter, 2))
        for ones, others in combinations(block.matters if block.is_shared else block.matters[:2], 2):
            yield from ((block, one, other, False) for one, other in product(ones, others))
        personal = [each for each in blocks if not each.is_shared]
        for text in (text for matter in block.matters for text in matter) if block.is_shared else ():
            around = [chance.choice(each.matters[0]) for each in chance.choices(personal, k=_STRANGERS)]
            nearness = topics.nearness(np.array([notes[each].vector for each in around]), notes[text].vector)
            yield block, text, around[int(nearness.argmax())], False
