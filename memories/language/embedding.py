"""Embeddings for recall: the encoder's, or another model's. Without any, recall uses keywords."""

import os
import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from functools import cache, partial
from itertools import islice
from typing import TypeVar

import numpy as np
from django.conf import settings
from numpy.typing import NDArray

from memories.language import classifiers, embedders, encoder, encoder_files, keywords, sentences
from memories.language.features import Floats

T = TypeVar("T")
Embedder = Callable[[Sequence[str]], list[Floats]]

_THREADS = 8
_HEAD_START = 0.001  # seconds at most, for when every thread is busy
_PART = 128  # texts that one thread takes at a time
_ENGLISH_ONLY = "Xenova/all-MiniLM-L6-v2"

_loader, _endpoint = cache(embedders.Loader), cache(embedders.Endpoint)


@dataclass(frozen=True)
class Embedded:
    model: str
    vector: NDArray[np.int8]
    windows: NDArray[np.int8] | None = None  # for a long text, the vector of each window, end to end

    @property
    def rows(self) -> NDArray[np.int8]:
        return (self.vector if self.windows is None else self.windows).reshape(-1, len(self.vector))


def model_name() -> str:
    """Return the configured model's name, or nothing if embeddings are switched off."""
    return "" if settings.EMBEDDING_MODEL == "none" else str(settings.EMBEDDING_MODEL)


def is_local() -> bool:
    """Whether text stays in this process, and so may be embedded before it is screened."""
    return not settings.EMBEDDING_URL


def load(*, download: bool = False) -> Embedder | None:
    """Return the embedder if it can be had. Only start-up and jobs download it, and never a request."""
    if settings.EMBEDDING_URL:
        return _endpoint(settings.EMBEDDING_URL, model_name(), settings.EMBEDDING_KEY).embed_all
    return _local(model_name(), download=download) if model_name() else None


def _local(name: str, *, download: bool = False) -> Embedder | None:
    if name == encoder_files.NAME:
        return _by_encoder if encoder.load(download=download) else None
    model = _loader(name).get(download=download)
    return model.embed_all if model else None


def _by_encoder(texts: Sequence[str]) -> list[Floats]:
    return [each.vector for each in encoder.read(texts)]


def embed(text: str) -> Embedded | None:
    return embed_all([text])[0]


def embed_all(texts: Sequence[str]) -> Sequence[Embedded | None]:
    return _embed_with(load() if texts else None, model_name(), texts)


def embed_by(name: str, text: str) -> Embedded | None:
    """Embed with a model that may no longer be the configured one, if it is still on this machine."""
    return embed(text) if name == model_name() else _embed_with(_local(name), name, [text])[0]


def _embed_with(embedder: Embedder | None, name: str, texts: Sequence[str]) -> Sequence[Embedded | None]:
    if embedder is None:
        return [None] * len(texts)
    cut = [sentences.passages(text) for text in texts]
    try:
        vectors = iter(embedder([passage for each in cut for passage in each]))
    except encoder.Unavailable:
        return [None] * len(texts)
    matrices = (np.array(list(islice(vectors, len(each)))) for each in cut)
    return [
        Embedded(name, _quantised(each.mean(axis=0)), _quantised(each).ravel() if len(each) > 1 else None)
        for each in matrices
    ]


def _quantised(vectors: Floats) -> NDArray[np.int8]:
    # Only the direction matters, so the largest component can take the whole range.
    largest = np.maximum(np.abs(vectors).max(axis=-1, keepdims=True), 1e-9)
    return np.asarray(np.round(vectors * 127 / largest), np.int8)


def read_ahead(*texts: str) -> None:
    """Have other threads read the short ones among texts that are about to be screened or embedded."""
    short = (text.strip() for text in texts if len(text) <= sentences.WINDOW)
    for part in _parts(text for text in short if not encoder.has_begun(text)):
        _begin(partial(encoder.read, part))


def embed_query(text: str) -> Embedded | None:
    embedder = load()
    return _embed_with(turned if embedder is _by_encoder else embedder, model_name(), [text])[0]


def turned(queries: Sequence[str]) -> list[Floats]:
    """Turn each question towards its answers, and small talk away from all: see `training/queries.py`."""
    return [each @ _turning() for each in _by_encoder(queries)]


@cache
def _turning() -> Floats:
    return np.asarray(np.load(classifiers.WEIGHTS / "queries.npy"), np.float32)


class Vectors:
    """The embeddings of many texts, made in other threads while the caller goes on."""

    def __init__(self) -> None:
        self._coming: dict[str, tuple[Future[Sequence[Embedded | None]], int]] = {}

    def begin(self, texts: Iterable[str]) -> None:
        for part in _parts(text for text in texts if text not in self._coming):
            future = _begin(partial(embed_all, part))
            self._coming.update((text, (future, position)) for position, text in enumerate(part))

    def finish(self, texts: Sequence[str]) -> None:
        self.begin(texts)
        wait({self._coming[text][0] for text in texts})

    def of(self, text: str) -> Embedded | None:
        self.begin([text])
        future, position = self._coming[text]
        return future.result()[position]


def _parts(texts: Iterable[str]) -> list[list[str]]:
    """Those of about one length stay together, since the encoder takes them in one pass."""
    ordered = sorted(dict.fromkeys(texts), key=len)
    return [ordered[start : start + _PART] for start in range(0, len(ordered), _PART)]


def _begin(work: Callable[[], T]) -> Future[T]:
    """Let the other thread reach the model first: it needs the interpreter's lock until it is there."""
    begun = threading.Event()

    def run() -> T:
        begun.set()
        return work()

    future = _threads(os.getpid()).submit(run)
    begun.wait(_HEAD_START)
    return future


@cache
def _threads(process_id: int) -> ThreadPoolExecutor:
    """A forked process needs threads of its own."""
    return ThreadPoolExecutor(_THREADS, "embedding")


def reads(text: str, model: str | None = None) -> bool:
    """To a model that knows only English, any two texts in another script look alike."""
    return (model or model_name()) != _ENGLISH_ONLY or keywords.is_mostly_latin(text)
