"""Fits what tells an update: classifiers of single notes, the projection to topics, and the pairs' judge."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import permutations
from pathlib import Path

import numpy as np
from scipy.linalg import eigh
from sklearn.neural_network import MLPClassifier

from memories.conflicts.detection.replacing import (
    KINDS,
    Judge,
    Note,
    Topics,
    bare,
    can_replace_whole,
    features,
)
from memories.language.classifiers import Classifiers
from memories.language.encoder import Encoder
from memories.language.features import Floats
from memories.language.keywords import UNSPACED
from training import fitting
from training.examples import FOLDS, Example, files_of

# The share of the compatible pairs, all of them near misses, that may pass each threshold.
_SURE, _LIKELY = 0.015, 0.22
_UNRELATED = 0.02  # the share of updates that may be too far from their predecessor to be judged
_FALSE_ALARMS: fitting.FalseAlarms = {(label,): 0.03 for label in (*KINDS, "several")}
_MANY_VALUED = {"[taste]", "[hobby]", "[pet]", "[allergy]", "[language]", "[goal]", "[exercise]", "[skill]"}
_ONE_EACH = {"[residence]", "[employer]", "[car]", "[phone_device]", "[plan]", "[payment_method]"}
_COMMON = 10  # blocks, from which an attribute gets a classifier
_AND = {
    "en": " and ",
    "de": " und ",
    "fr": " et ",
    "es": " y ",
    "it": " e ",
    "pt": " e ",
    "nl": " en ",
    "pl": " i ",
    "cs": " a ",
    "sv": " och ",
    "ro": " și ",
    "tr": " ve ",
    "ru": " и ",
    "el": " και ",
    "ar": " و",
    "hi": " और ",
    "ko": " 그리고 ",
    "zh": "，",
    "ja": "、",
}


@dataclass(frozen=True)
class Block:
    attribute: str
    older: str
    updates: list[str]
    compatible: list[str]
    same: list[str]
    denials: list[str]  # those of the compatible ones that say that a change did not happen
    language: str
    fold: int
    with_another: str = ""  # the older note joined to another, as in "Lives in Graz and has a cat"


def load() -> list[Block]:
    blocks = []
    for file in files_of("updates"):
        chunks = file.read_text(encoding="utf-8").strip().split("\n\n")
        for position, chunk in enumerate(chunks):
            heading, older, *rest = map(bare, chunk.strip().splitlines())
            updates, compatible, same, denials = (
                [line[2:] for line in rest if line[0] in marks] for marks in (">", "+!", "=", "!")
            )
            fold = position * FOLDS // len(chunks)
            blocks.append(
                Block(heading, older, updates, compatible, same, denials, file.stem.split("-")[0], fold)
            )
    return blocks


def train(encoder: Encoder) -> tuple[Classifiers, Judge]:
    blocks, chance = load(), random.Random(fitting.SEED)
    blocks = [replace(block, with_another=_joined(block, blocks, chance)) for block in blocks]
    common = sorted(
        name for name, count in Counter(b.attribute for b in blocks if b.updates).items() if count >= _COMMON
    )
    examples = list({each.text: each for each in _examples(blocks, common)}.values())
    fit = fitting.train(encoder, examples, {**_FALSE_ALARMS, tuple(common): 0.03})
    notes = {
        each.text: Note.of(each.text, vector, log_odds)
        for each, vector, log_odds in zip(examples, fit.vectors, fit.held_out, strict=True)
    }
    rows = []
    for fold in range(FOLDS):
        topics = _topics([each for each in blocks if each.fold != fold], notes, chance)
        for older, newer, kind in _pairs(
            [each for each in blocks if each.fold == fold], notes, topics, chance
        ):
            rows.append(
                (
                    features(notes[older], notes[newer], topics),
                    kind,
                    can_replace_whole(notes[older], notes[newer]),
                )
            )
    inputs, kinds, is_whole = (np.array(each) for each in zip(*rows, strict=True))
    hidden, hidden_bias, output = network(
        inputs, np.isin(kinds, ["update", "later update", "update in part"])
    )
    odds = np.maximum(inputs @ hidden + hidden_bias, 0) @ output
    if_whole = np.where(is_whole, odds, odds.min())
    likely = float(np.quantile(odds[kinds == "compatible"], 1 - _LIKELY))
    sure = float(np.quantile(if_whole[kinds == "compatible"], 1 - _SURE))
    for kind in np.unique(kinds):
        shares = (odds >= likely)[kinds == kind].mean(), (if_whole >= sure)[kinds == kind].mean()
        print(f"{shares[0]:6.1%} likely, {shares[1]:6.1%} sure: {kind}")
    related = float(np.quantile(inputs[kinds == "update", 0], _UNRELATED))
    topics = _topics(blocks, notes, chance)
    return fit.classifiers, Judge(
        topics.centre, topics.axes, hidden, hidden_bias, output, related, likely, sure
    )


def _examples(blocks: Sequence[Block], common: Sequence[str]) -> Iterator[Example]:
    for block in blocks:
        if not block.updates:
            texts = [block.older, *block.compatible]
            yield from (
                Example(each, frozenset(["one_of_many"]), block.language, block.fold) for each in texts
            )
            continue
        about = [block.attribute] if block.attribute in common else []
        many = ["one_of_many"] if block.attribute in _MANY_VALUED else []
        labelled = [
            ([*about, *many], [block.older, *block.same]),
            (["update", "announcement", *about], block.updates[:1]),
            (["update", *about], block.updates[1:]),
            (["compatible"], block.compatible),
            (["compatible", "denial"], block.denials),
            (["several"], [block.with_another]),
        ]
        for labels, texts in labelled:
            for text in texts:
                whose = ["someone_else"] if _is_about_someone_else(text) else []
                yield Example(text, frozenset([*labels, *whose]), block.language, block.fold)


@cache
def _other_people() -> frozenset[str]:
    return frozenset((Path(__file__).with_name("updates") / "others.words").read_text("utf-8").split())


def _is_about_someone_else(text: str) -> bool:
    """Whether it opens with a relative or the like. The classifier learns more words than are listed."""
    opening = re.findall(r"[\w-]+", text.lower().replace("'s", ""))[:3]
    unspaced = re.findall(f"(?=([{UNSPACED}]{{1,3}}))", text[:7])
    return not _other_people().isdisjoint([*opening, *(run[:size] for run in unspaced for size in (1, 2, 3))])


def _joined(block: Block, blocks: Sequence[Block], chance: random.Random) -> str:
    other = chance.choice([b.older for b in blocks if (b.language, b.fold) == (block.language, block.fold)])
    link = chance.choices([_AND[block.language], ", ", "; "], [6, 2, 1])[0]
    other = other.removeprefix(block.older.split()[0] + " ").removeprefix("User ").removeprefix("Customer ")
    return block.older + link + other[0].lower() + other[1:]


def _topics(blocks: Sequence[Block], notes: Mapping[str, Note], chance: random.Random) -> Topics:
    """Stretch the directions in which notes differ, but a note and its updates do not."""
    alike: dict[str, list[str]] = defaultdict(list)
    for block in blocks:
        alike[block.attribute] += block.updates
    pairs = [
        (notes[block.older].vector, notes[newer].vector)
        for block in blocks
        if block.updates
        for newer in [*block.updates, *chance.choices(alike[block.attribute], k=3)]
    ]
    older, newer = (np.array(each) for each in zip(*pairs, strict=True))
    everything, within = np.vstack([older, newer]), (older - newer).T @ (older - newer) / (2 * len(pairs))
    steadied = within + 0.5 * np.trace(within) / len(within) * np.eye(len(within))
    spreads, axes = eigh(np.cov(everything.T), steadied)
    return Topics(everything.mean(axis=0), (axes * spreads.clip(0) ** 0.5)[:, -192:].astype(np.float32))


def _pairs(
    blocks: Sequence[Block], notes: Mapping[str, Note], topics: Topics, chance: random.Random
) -> Iterator[tuple[str, str, str]]:
    for block in blocks:
        if not block.updates:
            yield from ((a, b, "one more") for a, b in permutations([block.older, *block.compatible], 2))
            continue
        for update in block.updates:
            yield from ((older, update, "update") for older in [block.older, *block.same])
            yield chance.choice(block.compatible), update, "neighbour"
        if not _is_about_someone_else(block.older):
            for theirs in filter(_is_about_someone_else, block.compatible):
                yield from ((theirs, newer, "someone else's") for newer in [block.older, *block.updates])
        if block.attribute in _MANY_VALUED:
            alike = [
                b.older for b in blocks if (b.attribute, b.language) == (block.attribute, block.language)
            ]
            yield from ((block.older, newer, "one more") for newer in alike[:4] if newer != block.older)
        for first, second in permutations(block.updates[:2], 2):
            if notes[first].values - notes[second].values and notes[second].values - notes[first].values:
                yield first, second, "later update"
        if block.attribute in _ONE_EACH and not _is_about_someone_else(block.older):
            alike = [
                b.updates[0] for b in blocks if (b.attribute, b.language) == (block.attribute, block.language)
            ]
            for newer in chance.choices(alike, k=3):
                if (
                    newer != block.updates[0]
                    and len(newer.split()) <= 6
                    and not _is_about_someone_else(newer)
                ):
                    yield from ((older, newer, "later update") for older in (block.older, block.updates[0]))
        yield block.with_another, block.updates[0], "update in part"
        yield from ((block.older, newer, "compatible") for newer in block.compatible)
        for same in block.same:
            yield from [(block.older, same, "same"), (same, block.older, "same")]
        others = [
            each for each in blocks if each.language == block.language and each.attribute != block.attribute
        ]
        for newer in [block.older, *block.updates, chance.choice(block.compatible)] if others else []:
            around = [chance.choice([each.older, *each.updates[:1]]) for each in chance.choices(others, k=10)]
            nearness = topics.nearness(np.array([notes[each].vector for each in around]), notes[newer].vector)
            yield around[int(nearness.argmax())], newer, "bystander"


def network(inputs: Floats, targets: np.ndarray) -> tuple[Floats, Floats, Floats]:
    mean, spread = inputs.mean(axis=0), inputs.std(axis=0)
    network = MLPClassifier((32,), alpha=0.05, learning_rate_init=0.002, random_state=fitting.SEED)
    network.fit((inputs - mean) / spread, targets)
    hidden = network.coefs_[0] / spread[:, None]
    return hidden, network.intercepts_[0] - mean @ hidden, network.coefs_[1][:, 0]
