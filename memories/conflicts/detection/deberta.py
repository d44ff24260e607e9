"""A DeBERTa-v3 classifier in NumPy (He et al., ICLR 2021, section 3).

Transformers would do this for us, but it needs a release of `tokenizers` older than the one that recall uses,
so the two cannot be installed together. Only inference on one short sequence is needed.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

# Up to this distance, every relative position has an embedding of its own. Further ones share buckets.
MOST_TOKENS = 128
_EPSILON = 1e-7


class Classifier:
    def __init__(self, weights: Mapping[str, Floats], layers: int, heads: int) -> None:
        self._weights = {name.removeprefix("deberta."): value for name, value in weights.items()}
        self._heads = heads
        self._layers = [f"encoder.layer.{number}" for number in range(layers)]
        table = self._normalised("encoder.LayerNorm", self._weights["encoder.rel_embeddings.weight"])
        distances = table[len(table) // 2 - MOST_TOKENS : len(table) // 2 + MOST_TOKENS]
        self._positions = {
            layer: (self._by_head(layer, "query", distances), self._by_head(layer, "key", distances))
            for layer in self._layers
        }

    def probabilities(self, ids: Sequence[int]) -> Floats:
        state = self._normalised(
            "embeddings.LayerNorm", self._weights["embeddings.word_embeddings.weight"][ids]
        )
        for layer in self._layers:
            attended = self._linear(f"{layer}.attention.output.dense", self._attention(layer, state))
            state = self._normalised(f"{layer}.attention.output.LayerNorm", state + attended)
            widened = _gelu(self._linear(f"{layer}.intermediate.dense", state))
            state = state + self._linear(f"{layer}.output.dense", widened)
            state = self._normalised(f"{layer}.output.LayerNorm", state)
        return _softmax(self._linear("classifier", _gelu(self._linear("pooler.dense", state[0]))))

    def _attention(self, layer: str, state: Floats) -> Floats:
        length = len(state)
        query, key, value = (self._by_head(layer, part, state) for part in ("query", "key", "value"))
        near = slice(MOST_TOKENS - length, MOST_TOKENS + length)
        position_query, position_key = (each[:, near] for each in self._positions[layer])
        row, column = np.indices((length, length))
        distance = row - column + length
        scores = query @ key.mT
        scores += (query @ position_key.mT)[:, row, distance]
        scores += (key @ position_query.mT)[:, column, distance]
        mixed = _softmax(scores / (3 * query.shape[-1]) ** 0.5) @ value
        return mixed.swapaxes(0, 1).reshape(length, -1)

    def _by_head(self, layer: str, part: str, state: Floats) -> Floats:
        projected = self._linear(f"{layer}.attention.self.{part}_proj", state)
        return projected.reshape(len(state), self._heads, -1).swapaxes(0, 1)

    def _linear(self, name: str, state: Floats) -> Floats:
        return state @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]

    def _normalised(self, name: str, state: Floats) -> Floats:
        centred = state - state.mean(axis=-1, keepdims=True)
        scaled: Floats = centred / np.sqrt(centred.var(axis=-1, keepdims=True) + _EPSILON)
        return scaled * self._weights[f"{name}.weight"] + self._weights[f"{name}.bias"]


def _gelu(x: Floats) -> Floats:
    # The usual approximation, since NumPy has no error function.
    result: Floats = 0.5 * x * (1 + np.tanh(0.7978846 * (x + 0.044715 * x * x * x)))
    return result


def _softmax(scores: Floats) -> Floats:
    raised = np.exp(scores - scores.max(axis=-1, keepdims=True))
    result: Floats = raised / raised.sum(axis=-1, keepdims=True)
    return result
