"""The embedders that an operator can choose for recall in place of the encoder."""

import logging
import threading
import time
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import httpx
import numpy as np

from memories.language.encoder import Unavailable
from memories.language.features import Floats

logger = logging.getLogger(__name__)

_WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_MAX_TOKENS = 256
_TOKENS_AT_ONCE = 512
_TEXTS_AT_ONCE = 32  # for an endpoint
_RETRY_SECONDS = 30
_ENDPOINT_SECONDS = 5
_TOO_MUCH = {400, 413, 422}  # how services refuse a text that is too long, or too many at once


class OnnxModel:
    """Mean pooling over a sentence-transformers encoder."""

    def __init__(self, tokenizer_file: Path, weights_file: Path) -> None:
        import onnxruntime  # slow to import, and most commands never embed
        import tokenizers

        tokenizer = tokenizers.Tokenizer.from_file(str(tokenizer_file))
        tokenizer.padding, tokenizer.truncation = None, tokenizers.Truncation(max_length=_MAX_TOKENS)
        self._tokenizer = tokenizer.compile()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # requests run side by side already
        self._session = onnxruntime.InferenceSession(
            weights_file, options, providers=["CPUExecutionProvider"]
        )
        self._inputs = {each.name for each in self._session.get_inputs()}

    def embed_all(self, texts: Sequence[str]) -> list[Floats]:
        """Texts of one length go through together, which needs no padding and is several times quicker."""
        encoded, by_length = [self._tokenizer.encode(text).ids for text in texts], defaultdict(list)
        for position, ids in enumerate(encoded):
            by_length[len(ids)].append(position)
        vectors: dict[int, Floats] = {}
        for length, positions in by_length.items():
            size = max(_TOKENS_AT_ONCE // max(length, 1), 1)
            for group in (positions[start : start + size] for start in range(0, len(positions), size)):
                vectors.update(zip(group, self._run([encoded[each] for each in group]), strict=True))
        return [vectors[position] for position in range(len(texts))]

    def _run(self, encoded: list[list[int]]) -> list[Floats]:
        ids = np.array(encoded, dtype=np.int64)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return list(self._session.run(None, {name: feed[name] for name in self._inputs})[0].mean(axis=1))


class Endpoint:
    """An OpenAI-compatible service. The operator chooses it, so it may be on a private network."""

    def __init__(self, url: str, model: str, key: str) -> None:
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        self._client = httpx.Client(base_url=url, headers=headers, timeout=_ENDPOINT_SECONDS)
        self._model = model
        self._next_try = 0.0

    def embed_all(self, texts: Sequence[str]) -> list[Floats]:
        groups = (
            list(texts[start : start + _TEXTS_AT_ONCE]) for start in range(0, len(texts), _TEXTS_AT_ONCE)
        )
        return [vector for group in groups for vector in self._ask(group)]

    def _ask(self, texts: list[str]) -> list[Floats]:
        if time.monotonic() < self._next_try:
            raise Unavailable
        try:
            reply = self._client.post("/embeddings", json={"model": self._model, "input": texts})
            if reply.status_code in _TOO_MUCH and (len(texts) > 1 or len(texts[0]) > 1):
                return self._ask_for_less(texts)
            reply.raise_for_status()
            data = {each.get("index", at): each["embedding"] for at, each in enumerate(reply.json()["data"])}
            return [np.array(data[index], dtype=np.float32) for index in range(len(texts))]
        except (httpx.HTTPError, AttributeError, LookupError, TypeError, ValueError) as error:
            logger.warning("The embedding endpoint failed (%s); recall uses keywords", type(error).__name__)
            self._next_try = time.monotonic() + _RETRY_SECONDS
            raise Unavailable from None

    def _ask_for_less(self, texts: list[str]) -> list[Floats]:
        """No service says how much it takes. One that refuses even a single character has failed."""
        if len(texts) == 1:
            return self._ask([texts[0][: len(texts[0]) // 2]])
        return self._ask(texts[: len(texts) // 2]) + self._ask(texts[len(texts) // 2 :])


class Loader:
    """Loads a model once per process. After a failure it tries again, but not on every call."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._model: OnnxModel | None = None
        self._next_try = 0.0
        self._lock = threading.Lock()

    def get(self, *, download: bool) -> OnnxModel | None:
        with self._lock:
            if self._model is None and (download or time.monotonic() >= self._next_try):
                self._next_try = time.monotonic() + _RETRY_SECONDS
                self._model = self._load(download=False) or (self._load(download=True) if download else None)
                if self._model is None:
                    logger.warning("The embedding model %s did not load; recall uses keywords", self._name)
            return self._model

    def _load(self, *, download: bool) -> OnnxModel | None:
        tokenizer = self._file("tokenizer.json", download)
        weights = tokenizer and next(filter(None, (self._file(name, download) for name in _WEIGHTS)), None)
        if not tokenizer or not weights:
            return None
        try:
            return OnnxModel(tokenizer, weights)
        except Exception:  # onnxruntime's errors share no narrower base
            logger.exception("The files of the embedding model %s are not usable", self._name)
            return None

    def _file(self, name: str, download: bool) -> Path | None:
        if (folder := Path(self._name).expanduser()).is_dir():
            return folder / name if (folder / name).is_file() else None
        from huggingface_hub import hf_hub_download

        try:
            return Path(hf_hub_download(self._name, name, local_files_only=not download))
        except Exception:  # missing, offline, refused or misspelt: each means no file
            return None
