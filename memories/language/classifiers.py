"""Small classifiers on the encoder. `training/` has their examples, and the command that fits them."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray

from memories.language.features import Floats, spelling_features

WEIGHTS = Path(__file__).with_name("weights")

Task = Literal["screening", "conversations", "updates"]


@dataclass(frozen=True)
class Classifiers:
    """A label's log-odds are the sum of two opinions: one on the tokens' states, and one on the spelling."""

    labels: NDArray[np.str_]
    hidden: Floats
    hidden_bias: Floats
    output: Floats
    spelling: NDArray[np.int8]
    spelling_scale: Floats
    bias: Floats
    thresholds: Floats  # the log-odds from which each label applies

    @classmethod
    def from_file(cls, file: Path) -> Self:
        with np.load(file) as arrays:
            hidden = arrays["hidden"].astype(np.float32)  # stored at half the size
            spelling = np.ascontiguousarray(arrays["spelling"])  # read a row at a time
            return cls(**{**arrays, "hidden": hidden, "spelling": spelling})

    def log_odds(self, texts: Sequence[str], tokens: Floats) -> Floats:
        """Return a row for each of the texts, which have one length."""
        units = tokens.reshape(-1, tokens.shape[2]) @ self.hidden  # as one product, which is quicker
        units += self.hidden_bias
        meant = pooled(np.maximum(units, 0, out=units).reshape(*tokens.shape[:2], -1)) @ self.output
        return np.asarray(meant + np.array(list(map(self._spelt, texts))) + self.bias, np.float32)

    def hint(self, text: str, labels: Sequence[str]) -> float:
        """Return how strongly the spelling alone suggests any of the labels, which needs no encoder."""
        return float(self._spelt(text)[np.isin(self.labels, labels)].max())

    def _spelt(self, text: str) -> Floats:
        hashes = spelling_features(text)
        total = self.spelling[hashes].sum(axis=0)
        return np.asarray(total * self.spelling_scale / max(len(hashes), 1) ** 0.5, np.float32)


def pooled(units: Floats) -> Floats:
    """Join each hidden unit's mean and maximum over the tokens."""
    return np.concatenate([units.mean(axis=-2), units.max(axis=-2)], axis=-1)


@cache
def shipped(task: Task) -> Classifiers:
    return Classifiers.from_file(WEIGHTS / f"{task}.npz")


@cache
def release() -> str:
    return hashlib.sha256((WEIGHTS / "screening.npz").read_bytes()).hexdigest()[:8]
