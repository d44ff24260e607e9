"""Fits the matrix that turns a question towards its answers.

The encoder was trained on paraphrases, so "Where do I live?" is nearer to other questions than to "Lives in
Graz".
"""

import numpy as np
from scipy.special import softmax

from memories.language.encoder import Encoder
from memories.language.features import Floats, unit_rows
from training.examples import files_of

_STEPS, _RATE, _MOMENTUM, _PULL = 40, 1.0, 0.8, 0.04
_SHARPNESS = 15.0
_NO_ANSWER = 0.5  # the cosine of a made-up answer, "nothing fits", which off-topic queries should choose


def load() -> list[tuple[str, str]]:
    """Return each query with its memory, or with nothing if it is off topic."""
    lines = (line for file in files_of("recall") for line in file.read_text("utf-8").splitlines())
    return [(query.strip(), memory.strip()) for query, _bar, memory in (x.partition("|") for x in lines if x)]


def train(encoder: Encoder) -> Floats:
    pairs = sorted(load(), key=lambda pair: not pair[1])
    queries = encoder.vectors([query for query, _memory in pairs])
    memories = encoder.vectors([memory for _query, memory in pairs if memory])
    return fit(queries, memories, encoder.vectors([".", "-", "…", "x"]).mean(axis=0))


def fit(queries: Floats, memories: Floats, blank: Floats) -> Floats:
    """The first queries are answered by the memory in the same row, and the rest by none."""
    queries, memories, blank = unit_rows(queries), unit_rows(memories), unit_rows(blank)
    # It starts by taking out what any text shares with an empty one, or "hello" would resemble every memory.
    start = np.eye(len(blank), dtype=np.float32) - np.outer(blank, blank)
    matrix, speed = start.copy(), np.zeros_like(start)
    rows = np.arange(len(queries))
    for _step in range(_STEPS):
        turned = queries @ matrix
        lengths = np.linalg.norm(turned, axis=1, keepdims=True)
        turned /= lengths
        cosines = np.hstack([turned @ memories.T, np.full((len(queries), 1), _NO_ANSWER, np.float32)])
        errors = softmax(_SHARPNESS * cosines, axis=1)
        errors[rows, rows.clip(max=len(memories))] -= 1
        push = _SHARPNESS * errors[:, :-1] @ memories
        push = (push - turned * (push * turned).sum(axis=1, keepdims=True)) / lengths
        speed = _MOMENTUM * speed + queries.T @ push / len(queries) + _PULL * (matrix - start)
        matrix -= _RATE * speed
    return np.asarray(matrix @ start, np.float32)
