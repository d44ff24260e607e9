"""What the classifiers see of a sentence, the same in training as in use."""

import re
import unicodedata
import zlib
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

BUCKETS = 2**17
_ADULT = 18
_NUMBER = re.compile(r"\d+")
_ASCII_WORD = re.compile(r"[!-~]+")


def token_features(states: Floats, pieces: Sequence[Sequence[str]]) -> Floats:
    """Return a row for each token of each text. The encoder hardly tells 14 from 41, so that is added."""
    numbers = np.zeros((*states.shape[:2], 3), np.float32)
    for text, its_pieces in enumerate(pieces):
        for row, piece in enumerate(its_pieces, 1):  # the first state is that of the start mark
            if number := _NUMBER.search(piece):
                numbers[text, row, _number_kind(number[0])] = 2
    # The states of one sentence are much alike. What sets each apart is doubled.
    return np.concatenate([2 * states - states.mean(axis=1, keepdims=True), numbers], axis=2)


def spelling_features(text: str) -> list[int]:
    """Return hashes of the text's runs of characters, which know words that the encoder does not."""
    text = unicodedata.normalize("NFKC", text)
    grams = {f"shape {_shape(word)}" for word in _ASCII_WORD.findall(text)}
    for word in _NUMBER.sub(lambda number: str(_number_kind(number[0])), text.casefold()).split():
        word = f" {word} "
        for size in range(1, 6):
            grams.update(word[start : start + size] for start in range(len(word) - size + 1))
    return sorted({zlib.crc32(gram.encode()) % BUCKETS for gram in grams})


def unit_rows(vectors: Floats) -> Floats:
    """Scale one vector, or each row, to the length 1."""
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-9), np.float32)


def _number_kind(digits: str) -> int:
    return 2 if len(digits) > 2 else int(int(digits) >= _ADULT)


def _shape(word: str) -> str:
    """ "Soleil2024!" gives "Aa0000!"."""
    letters = re.sub("[A-Z]+", "A", re.sub("[a-z]+", "a", word.rstrip(".,")))
    return re.sub(r"\d", "0", letters)[:10]
