"""Fits the layer that reads each token, with AdamW. No network of scikit-learn's pools over tokens."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from memories.language.classifiers import pooled
from memories.language.features import Floats

_UNITS, _EPOCHS, _BATCH = 512, 14, 32
_RATE, _WARM_UP, _DECAY = 2e-3, 100, 0.05
_INPUT_DROPOUT, _OUTPUT_DROPOUT = 0.2, 0.3


class Network:
    def __init__(self, tokens: Sequence[Floats], targets: NDArray[np.bool_], seed: int) -> None:
        self._random = random = np.random.default_rng(seed)
        sample = np.concatenate(tokens[::10])
        self._centre, self._spread = sample.mean(axis=0), sample.std()
        self._weights = [
            random.normal(0, 0.05, (sample.shape[1], _UNITS)).astype(np.float32),
            np.zeros(_UNITS, np.float32),
            random.normal(0, 0.02, (2 * _UNITS, targets.shape[1])).astype(np.float32),
            np.full(targets.shape[1], -3, np.float32),
        ]
        self._fit(tokens, targets)

    def layers(self) -> tuple[Floats, Floats, Floats, Floats]:
        """Return the hidden layer, for features as they come, and the output layer, each with its bias."""
        hidden, hidden_bias, output, bias = self._weights
        return hidden / self._spread, hidden_bias - self._centre @ hidden / self._spread, output, bias

    def log_odds(self, tokens: Sequence[Floats]) -> Floats:
        hidden, hidden_bias, output, bias = self.layers()
        return np.array(
            [pooled(np.maximum(each @ hidden + hidden_bias, 0)) @ output + bias for each in tokens]
        )

    def _fit(self, tokens: Sequence[Floats], targets: NDArray[np.bool_]) -> None:
        by_length = defaultdict(list)
        for position, each in enumerate(tokens):
            by_length[len(each)].append(position)
        batches = []
        for _epoch in range(_EPOCHS):
            groups = (self._random.permutation(group) for group in by_length.values())
            epoch = [batch for group in groups for batch in np.array_split(group, -(-len(group) // _BATCH))]
            batches += [epoch[at] for at in self._random.permutation(len(epoch))]
        moments = [(np.zeros_like(each), np.zeros_like(each)) for each in self._weights]
        for step, batch in enumerate(batches, 1):
            gradients = self._gradients(np.stack([tokens[at] for at in batch]), targets[batch])
            rate = _RATE * min(step / _WARM_UP, 1 - step / len(batches))
            for weight, gradient, (first, second) in zip(self._weights, gradients, moments, strict=True):
                first += 0.1 * (gradient - first)
                second += 0.01 * (gradient**2 - second)
                weight -= rate * (first / (np.sqrt(second) + 1e-6) + _DECAY * weight)

    def _gradients(self, tokens: Floats, targets: NDArray[np.bool_]) -> list[Floats]:
        hidden, hidden_bias, output, bias = self._weights
        count, length, width = tokens.shape
        inputs = (tokens - self._centre) / self._spread * self._dropout(_INPUT_DROPOUT, count, 1, width)
        inputs = inputs.reshape(-1, width)
        units = np.maximum(inputs @ hidden + hidden_bias, 0).reshape(count, length, _UNITS)
        kept = self._dropout(_OUTPUT_DROPOUT, count, 2 * _UNITS)
        summary = pooled(units) * kept
        errors = ((1 + np.tanh((summary @ output + bias) / 2)) / 2 - targets) / _BATCH
        by_mean, by_maximum = np.split((errors @ output.T * kept)[:, None], 2, axis=2)
        by_unit = (by_mean / length + by_maximum * (units == units.max(axis=1, keepdims=True))) * (units > 0)
        by_unit = by_unit.reshape(-1, _UNITS)
        return [inputs.T @ by_unit, by_unit.sum(axis=0), summary.T @ errors, errors.sum(axis=0)]

    def _dropout(self, share: float, *shape: int) -> Floats:
        return ((self._random.random(shape, np.float32) > share) / (1 - share)).astype(np.float32)
