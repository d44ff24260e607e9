"""Embeddings from a local ONNX model, or the operator's endpoint. Without one, recall uses keywords."""

import logging
import os
import threading
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import httpx
import numpy as np
from django.conf import settings
from numpy.typing import NDArray

from memories.language import keywords

logger = logging.getLogger(__name__)

_WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_MAX_TOKENS = 256
_TOKENS_AT_ONCE = 512
_TEXTS_AT_ONCE = 32  # for an endpoint
_THREADS = 8
_PART = 64  # texts that one thread takes at a time
_RETRY_SECONDS = 30
_ENDPOINT_SECONDS = 5


@dataclass(frozen=True)
class Embedded:
    model: str
    vector: NDArray[np.int8]


class Unavailable(Exception):
    pass


class Model:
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

    def embed(self, text: str) -> NDArray[np.int8]:
        return self._run([self._tokenizer.encode(text).ids])[0]

    def embed_all(self, texts: Sequence[str]) -> list[NDArray[np.int8]]:
        """Texts of one length go through together, which needs no padding and is several times quicker."""
        encoded, by_length = [self._tokenizer.encode(text).ids for text in texts], defaultdict(list)
        for position, ids in enumerate(encoded):
            by_length[len(ids)].append(position)
        vectors: dict[int, NDArray[np.int8]] = {}
        for length, positions in by_length.items():
            size = max(_TOKENS_AT_ONCE // max(length, 1), 1)
            for group in (positions[start : start + size] for start in range(0, len(positions), size)):
                vectors.update(zip(group, self._run([encoded[each] for each in group]), strict=True))
        return [vectors[position] for position in range(len(texts))]

    def _run(self, encoded: list[list[int]]) -> list[NDArray[np.int8]]:
        ids = np.array(encoded, dtype=np.int64)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        means = self._session.run(None, {name: feed[name] for name in self._inputs})[0].mean(axis=1)
        return [_quantised(mean) for mean in means]


class Endpoint:
    """An OpenAI-compatible service. The operator chooses it, so it may be on a private network."""

    def __init__(self, url: str, model: str, key: str) -> None:
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        self._client = httpx.Client(base_url=url, headers=headers, timeout=_ENDPOINT_SECONDS)
        self._model = model
        self._next_try = 0.0

    def embed(self, text: str) -> NDArray[np.int8]:
        return self._ask(text, 1)[0]

    def embed_all(self, texts: Sequence[str]) -> list[NDArray[np.int8]]:
        groups = (
            list(texts[start : start + _TEXTS_AT_ONCE]) for start in range(0, len(texts), _TEXTS_AT_ONCE)
        )
        return [vector for group in groups for vector in self._ask(group, len(group))]

    def _ask(self, text: str | list[str], count: int) -> list[NDArray[np.int8]]:
        if time.monotonic() < self._next_try:
            raise Unavailable
        try:
            reply = self._client.post(
                "/embeddings", json={"model": self._model, "input": text}
            ).raise_for_status()
            data = {each.get("index", at): each["embedding"] for at, each in enumerate(reply.json()["data"])}
            return [_quantised(np.array(data[index], dtype=np.float32)) for index in range(count)]
        except (httpx.HTTPError, AttributeError, LookupError, TypeError, ValueError) as error:
            logger.warning("The embedding endpoint failed (%s); recall uses keywords", type(error).__name__)
            self._next_try = time.monotonic() + _RETRY_SECONDS
            raise Unavailable from None


def _quantised(vector: NDArray[np.float32]) -> NDArray[np.int8]:
    # Only the direction matters, so the largest component can take the whole range.
    return np.round(vector * np.float32(127 / (np.abs(vector).max() or 1))).astype(np.int8)


class _Loader:
    """Loads a model once per process. After a failure it tries again, but not on every call."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._model: Model | None = None
        self._next_try = 0.0
        self._lock = threading.Lock()

    def get(self, *, download: bool) -> Model | None:
        with self._lock:
            if self._model is None and (download or time.monotonic() >= self._next_try):
                self._next_try = time.monotonic() + _RETRY_SECONDS
                self._model = self._load(download=False) or (self._load(download=True) if download else None)
                if self._model is None:
                    logger.warning("The embedding model %s did not load; recall uses keywords", self._name)
            return self._model

    def _load(self, *, download: bool) -> Model | None:
        tokenizer = self._file("tokenizer.json", download)
        weights = tokenizer and next(filter(None, (self._file(name, download) for name in _WEIGHTS)), None)
        if not tokenizer or not weights:
            return None
        try:
            return Model(tokenizer, weights)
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


_loader, _endpoint = cache(_Loader), cache(Endpoint)


def model_name() -> str:
    """Return the configured model's name, or nothing if embeddings are switched off."""
    return "" if settings.EMBEDDING_MODEL == "none" else str(settings.EMBEDDING_MODEL)


def is_local() -> bool:
    """Whether text stays in this process, and so may be embedded before it is screened."""
    return not settings.EMBEDDING_URL


def load(*, download: bool = False) -> Model | Endpoint | None:
    """Return the model if it can be had. Only start-up and jobs download; a request never waits for that."""
    if settings.EMBEDDING_URL:
        return _endpoint(settings.EMBEDDING_URL, model_name(), settings.EMBEDDING_KEY)
    return _loader(model_name()).get(download=download) if model_name() else None


def embed(text: str) -> Embedded | None:
    model = load()
    try:
        return Embedded(model_name(), model.embed(text)) if model else None
    except Unavailable:
        return None


def embed_all(texts: Sequence[str]) -> Sequence[Embedded | None]:
    model = load() if texts else None
    try:
        return (
            [Embedded(model_name(), each) for each in model.embed_all(texts)]
            if model
            else [None] * len(texts)
        )
    except Unavailable:
        return [None] * len(texts)


def begin(text: str) -> Future[Embedded | None]:
    """Embed in another thread."""
    return _threads(os.getpid()).submit(embed, text)


class Vectors:
    """The embeddings of many texts, made in other threads while the caller goes on."""

    def __init__(self) -> None:
        self._coming: dict[str, tuple[Future[Sequence[Embedded | None]], int]] = {}

    def begin(self, texts: Iterable[str]) -> None:
        new = [text for text in dict.fromkeys(texts) if text not in self._coming]
        for start in range(0, len(new), _PART):
            part = new[start : start + _PART]
            future = _threads(os.getpid()).submit(embed_all, part)
            self._coming.update((text, (future, position)) for position, text in enumerate(part))

    def finish(self, texts: Sequence[str]) -> None:
        self.begin(texts)
        wait({self._coming[text][0] for text in texts})

    def of(self, text: str) -> Embedded | None:
        self.begin([text])
        future, position = self._coming[text]
        return future.result()[position]


@cache
def _threads(process_id: int) -> ThreadPoolExecutor:
    """A forked process needs threads of its own."""
    return ThreadPoolExecutor(_THREADS, "embedding")


def reads(text: str) -> bool:
    """To the default model, which knows English, any two texts in another script look alike."""
    return model_name() != settings.DEFAULT_EMBEDDING_MODEL or keywords.is_mostly_latin(text)
