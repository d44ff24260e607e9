"""Runs the multilingual encoder. One pass over a sentence gives its embedding and the classifiers' scores."""

import hashlib
import logging
import math
import os
import threading
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from cachetools import TTLCache

from memories.language import classifiers, encoder_files
from memories.language.classifiers import Task
from memories.language.features import Floats, token_features
from memories.language.sentences import readable

logger = logging.getLogger(__name__)

_MAX_TOKENS = 256
_TOKENS_AT_ONCE = 512
_RETRY_SECONDS = 30
_START, _END, _UNKNOWN = 0, 2, 3


class Unavailable(Exception):
    pass


@dataclass(frozen=True)
class Score:
    probability: float
    margin: float  # in log-odds, above the label's threshold


@dataclass(frozen=True, repr=False)
class Reading:
    vector: Floats
    log_odds: Floats
    task: Task

    def score(self, label: str) -> Score:
        model = classifiers.shipped(self.task)
        column = model.labels.tolist().index(label)
        odds = float(self.log_odds[column])
        return Score((1 + math.tanh(odds / 2)) / 2, odds - float(model.thresholds[column]))

    def holds(self, label: str) -> bool:
        return self.score(label).margin >= 0


class Encoder:
    def __init__(self, folder: Path) -> None:
        import ctranslate2  # slow to import, and most commands never read a text
        import sentencepiece
        import threadpoolctl

        threadpoolctl.threadpool_limits(1, "blas")  # numpy's idle threads would spin
        self._pieces = sentencepiece.SentencePieceProcessor(model_file=str(folder / encoder_files.PIECES))
        # Requests run side by side, on one core each.
        self._model = ctranslate2.Encoder(
            str(folder), inter_threads=min(os.cpu_count() or 1, 4), intra_threads=1
        )

    def run(self, texts: Sequence[str]) -> Iterator[tuple[int, Floats, Floats]]:
        """Yield each text's position, embedding and token features."""
        for group in self.run_in_groups(texts):
            yield from zip(*group, strict=True)

    def run_in_groups(self, texts: Sequence[str]) -> Iterator[tuple[list[int], Floats, Floats]]:
        """Texts of one length go through together, which needs no padding."""
        # The model has seen little text in capitals.
        plain = (text.lower() if text.isupper() else text for text in texts)
        encoded, by_length = [self._pieces.encode(text)[:_MAX_TOKENS] for text in plain], defaultdict(list)
        for position, ids in enumerate(encoded):
            by_length[len(ids)].append(position)
        for length, positions in by_length.items():
            size = max(_TOKENS_AT_ONCE // (length + 2), 1)
            for group in (positions[start : start + size] for start in range(0, len(positions), size)):
                # The model's vocabulary is SentencePiece's, moved up by one.
                ids = [
                    [_START, *(each + 1 if each else _UNKNOWN for each in encoded[at]), _END] for at in group
                ]
                states = np.array(self._model.forward_batch(ids).last_hidden_state)
                pieces = [self._pieces.id_to_piece(encoded[at]) for at in group]
                yield group, states.mean(axis=1), token_features(states, pieces)

    def vectors(self, texts: Sequence[str]) -> Floats:
        found = {position: vector for position, vector, _tokens in self.run(texts)}
        return np.array([found[position] for position in range(len(texts))])


class _Process:
    """What one process holds. A forked one starts afresh, since the encoder's threads do not come along."""

    def __init__(self) -> None:
        self.encoder: Encoder | None = None
        self.next_try = 0.0
        self.loading, self.claiming = threading.Lock(), threading.Lock()
        # Screening and embedding ask for the same sentences at about the same time, from different threads.
        self.readings: TTLCache[bytes, Future[Reading]] = TTLCache(4096, ttl=60, timer=time.perf_counter)


_processes: dict[int, _Process] = {}


def _process() -> _Process:
    return _processes.get(os.getpid()) or _processes.setdefault(os.getpid(), _Process())


def load(*, download: bool = False) -> Encoder | None:
    """Return the encoder if it can be had. Only start-up and jobs download it, and never a request."""
    process = _process()
    with process.loading:
        if process.encoder is None and (download or time.monotonic() >= process.next_try):
            process.next_try = time.monotonic() + _RETRY_SECONDS
            try:
                process.encoder = Encoder(encoder_files.prepare() if download else encoder_files.prepared())
                classifiers.shipped("screening")  # once, and not by every thread that comes to read
            except (encoder_files.Missing, OSError, RuntimeError) as error:
                logger.warning("The encoder did not load: %s. New memories wait to be screened", str(error))
        return process.encoder


def read(sentences: Sequence[str], task: Task = "screening") -> list[Reading]:
    if not sentences:
        return []
    if (encoder := load()) is None:
        raise Unavailable
    process, futures, claimed = _process(), [], []
    with process.claiming:
        for text in map(readable, sentences):
            key = _key(text, task)
            if (future := process.readings.get(key)) is None:
                future = process.readings[key] = Future()
                claimed.append((text, future))
            futures.append(future)
    try:
        texts = [text for text, _future in claimed]
        for group, vectors, tokens in encoder.run_in_groups(texts):
            log_odds = classifiers.shipped(task).log_odds([texts[at] for at in group], tokens)
            for at, vector, odds in zip(group, vectors, log_odds, strict=True):
                claimed[at][1].set_result(Reading(vector, odds, task))
    finally:
        for future in (each for _text, each in claimed if not each.done()):
            future.set_exception(Unavailable())  # or other threads would wait for ever
    return [each.result() for each in futures]


def has_begun(sentence: str) -> bool:
    """Whether its reading is there, or on its way."""
    process = _process()
    with process.claiming:
        return _key(readable(sentence), "screening") in process.readings


def _key(text: str, task: Task) -> bytes:
    return hashlib.sha256(f"{task} {text}".encode()).digest()
