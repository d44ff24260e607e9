"""The stores that Memsteward is compared with. They run in this process, on its Postgres and its embedder."""

import os
import uuid
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import psycopg
from psycopg.rows import dict_row

Embed = Callable[[str], list[float]]
People = Mapping[str, Sequence[str]]

DIMENSIONS = 384
LIMIT = 10
_NOWHERE = {"api_key": "unused", "openai_base_url": "http://127.0.0.1:9"}


class Floor:
    """The least that a recall with a record could cost: an embedding and one committed insert."""

    def __init__(self, url: str, embed: Embed) -> None:
        self._connection, self._embed = psycopg.connect(url, autocommit=True), embed
        self._connection.execute("CREATE TABLE floor (person text, at timestamptz DEFAULT now())")

    def recall(self, person: str, query: str) -> list[str]:
        self._embed(query)
        self._connection.execute("INSERT INTO floor VALUES (%s)", [person])
        return []


class LangGraph:
    """PostgresStore with exact search."""

    def __init__(self, url: str, embed: Embed) -> None:
        from langgraph.store.postgres import PostgresStore

        self.embed = embed
        index: Any = {
            "dims": DIMENSIONS,
            "embed": lambda texts: [self.embed(text) for text in texts],
            "fields": ["text"],
            "ann_index_config": {"kind": "flat"},
        }
        connection = psycopg.connect(url, autocommit=True, prepare_threshold=0, row_factory=dict_row)
        self._store = PostgresStore(connection, index=index)
        self._store.setup()

    def load(self, people: People) -> None:
        from langgraph.store.base import PutOp

        for person, texts in people.items():
            puts = [PutOp(("memories", person), uuid.uuid4().hex, {"text": text}) for text in texts]
            for start in range(0, len(puts), 1000):
                self._store.batch(puts[start : start + 1000])

    def recall(self, person: str, query: str) -> list[str]:
        return [
            each.value["text"] for each in self._store.search(("memories", person), query=query, limit=LIMIT)
        ]

    def write(self, person: str, text: str) -> None:
        self._store.put(("memories", person), uuid.uuid4().hex, {"text": text})


class Mem0:
    """On pgvector with exact search, and with the index on its user id that it does not make itself."""

    def __init__(self, url: str, embed: Embed, folder: Path) -> None:
        os.environ.update(MEM0_TELEMETRY="False", MEM0_DIR=str(folder))
        from mem0 import Memory

        store = {"connection_string": url, "embedding_model_dims": DIMENSIONS, "hnsw": False}
        self._memory = Memory.from_config(
            {
                "vector_store": {"provider": "pgvector", "config": store},
                "llm": {"provider": "openai", "config": _NOWHERE},
                "embedder": {"provider": "openai", "config": _NOWHERE},
            }
        )
        self._url, self.embed = url, embed
        self._memory.embedding_model.embed = lambda text, *_, **__: self.embed(text)

    def load(self, people: People) -> None:
        """Copy the row that a real `add` makes."""
        first = self._memory.add("Likes tea", user_id="model", infer=False)["results"][0]["id"]
        payload = self._memory.vector_store.get(first).payload
        for person, texts in people.items():
            self._memory.vector_store.insert(
                [self.embed(text) for text in texts],
                [payload | {"user_id": person, "data": text, "text_lemmatized": text} for text in texts],
                [str(uuid.uuid4()) for _ in texts],
            )
        with psycopg.connect(self._url, autocommit=True) as connection:
            connection.execute("CREATE INDEX ON mem0 ((payload->>'user_id'))")

    def recall(self, person: str, query: str) -> list[str]:
        found = self._memory.search(query, filters={"user_id": person}, top_k=LIMIT)
        return [each["memory"] for each in found["results"]]

    def write(self, person: str, *texts: str) -> None:
        self._memory.add([{"role": "user", "content": text} for text in texts], user_id=person, infer=False)
