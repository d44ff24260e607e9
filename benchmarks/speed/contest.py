"""The measurements of the `peers` benchmark."""

import csv
import itertools
import os
import subprocess
from functools import cache, partial
from pathlib import Path
from random import Random
from typing import Any

import psycopg
from memsteward_client import Memsteward

from benchmarks.speed import filling, rivals, texts
from benchmarks.speed.site import Site, served
from benchmarks.speed.timing import Figures, interleaved, say, summary, timed, under_load
from memories.language import encoder
from memsteward.operations.local.children import python_module
from memsteward.operations.local.postgres import cluster

PEOPLE_BY_SIZE = {100: 200, 1000: 20, 10_000: 1}
RECALLS = {100: 600, 1000: 400, 10_000: 100}
WRITES = 300
IMPORTED_PEOPLE, IMPORTED_EACH = 50, 100
CLIENTS, LOAD_SECONDS, WARMING_SECONDS = (1, 8, 32), 8, 20

_serial = itertools.count()


def person(size: int, number: int) -> str:
    # Of one length, since LangGraph matches namespaces by their beginning.
    return f"p{size:05}-{number % PEOPLE_BY_SIZE[size]:03}"


class Agent:
    """Our own client, on one kept connection."""

    def __init__(self, site: Site, key: str) -> None:
        self._client = Memsteward(f"http://127.0.0.1:{site.port}", key, retries=0, timeout=60)

    def recall(self, person: str, query: str) -> list[str]:
        return [each.text for each in self._client.recall(person, query).results]

    def write(self, person: str, text: str) -> None:
        self._client.remember(person, text, source="user_statement")


class Contest:
    def __init__(self, folder: Path) -> None:
        self.folder, self.url = folder, _rivals_database(folder)
        people = {
            person(size, number): texts.memories(size, seed=number)
            for size, count in PEOPLE_BY_SIZE.items()
            for number in range(count)
        }
        say("Filling Memsteward")
        self.key = filling.fill(people).authorization.removeprefix("Bearer ")
        say("Filling the others")
        self.floor = rivals.Floor(self.url, _vector)
        self.langgraph = rivals.LangGraph(self.url, _vector)
        self.mem0 = rivals.Mem0(self.url, _vector, folder)
        self.langgraph.embed = self.mem0.embed = cache(_vector)  # many people have the same sentence
        self.langgraph.load(people)
        self.mem0.load(people)
        self.langgraph.embed = self.mem0.embed = _vector
        with psycopg.connect(self.url, autocommit=True) as connection:
            connection.execute("VACUUM ANALYZE")
            connection.execute("CHECKPOINT")

    def run(self) -> dict[str, Any]:
        with served() as site:
            ours = Agent(site, self.key)
            say("Recalling")
            results: dict[str, Any] = {"first_recall": self._first_recalls(ours)}
            results |= {f"recall_{size}": self._recalls(ours, size) for size in PEOPLE_BY_SIZE}
            say("Under load")
            results["load"] = self._loads(site)
            say("Writing")
            results |= {"recall_after_write": self._recalls_after_writes(ours), "write": self._writes(ours)}
            results["web_process_mb"] = site.largest_web_process_mb()
        say("Importing")
        return results | {"import_per_second": self._imports()}

    def _first_recalls(self, ours: Agent) -> dict[str, Figures]:
        """Each person's first recall in this web process, and at once their second."""
        for _ in range(30):
            ours.recall(person(1000, 0), "tea")
        asks = [partial(_ask, ours, 100, n) for n in range(PEOPLE_BY_SIZE[100])]
        first, warm = zip(*((timed(ask), timed(ask)) for ask in asks), strict=True)
        return {"first": summary(first), "warm": summary(warm)}

    def _recalls(self, ours: Agent, size: int) -> dict[str, Figures]:
        stores: dict[str, Any] = {"memsteward": ours, "langgraph": self.langgraph, "mem0": self.mem0}
        for name, store in stores.items():
            found = [store.recall(person(size, n), _question(n)) for n in range(PEOPLE_BY_SIZE[size])]
            if not any(found):
                raise SystemExit(f"{name} found nothing, so its times would mean nothing.")

        return interleaved(
            {name: partial(_ask, each, size) for name, each in (stores | {"floor": self.floor}).items()},
            RECALLS[size],
        )

    def _recalls_after_writes(self, ours: Agent) -> dict[str, Figures]:
        after, warm = [], []
        for number, text in enumerate(texts.memories(WRITES, seed=-1)):
            ask = partial(_ask, ours, 100, number)
            ask()  # so that the person is warm before the write
            ours.write(person(100, number), f"{text}, they say")
            after.append(timed(ask))
            warm.append(timed(ask))
        return {"after_write": summary(after), "warm": summary(warm)}

    def _writes(self, ours: Agent) -> dict[str, Figures]:
        new = texts.memories(WRITES, seed=-2)

        def write(store: Any, number: int) -> None:
            store.write(person(100, number), f"{new[number]}, I hear")

        stores = {"memsteward": ours, "langgraph": self.langgraph, "mem0": self.mem0}
        return interleaved({name: partial(write, store) for name, store in stores.items()}, WRITES)

    def _loads(self, site: Site) -> dict[str, Figures]:
        def ask(caller: Agent, chance: Random) -> None:
            caller.recall(person(100, chance.randrange(1000)), _unseen(texts.question(chance)))

        clients = [partial(ask, Agent(site, self.key), Random(n)) for n in range(max(CLIENTS))]
        under_load(clients, WARMING_SECONDS)
        return {str(count): under_load(clients[:count], LOAD_SECONDS) for count in CLIENTS}

    def _imports(self) -> Figures:
        new = texts.memories(IMPORTED_PEOPLE * IMPORTED_EACH, seed=-3)
        people = {f"new-{number}": new[number::IMPORTED_PEOPLE] for number in range(IMPORTED_PEOPLE)}
        with (file := self.folder / "import.csv").open("w", newline="") as opened:
            rows = ((name, text) for name, theirs in people.items() for text in theirs)
            csv.writer(opened).writerows([("subject", "text"), *rows])
        command = python_module("memsteward", "import", str(file), "--tenant", filling.SLUG)

        def add_to_mem0() -> None:
            for name, theirs in people.items():
                self.mem0.write(name, *theirs)

        times = {
            "memsteward": timed(partial(subprocess.run, command, check=True, stdout=subprocess.DEVNULL)),
            "mem0": timed(add_to_mem0),
        }
        return {name: round(len(new) / milliseconds * 1000, 1) for name, milliseconds in times.items()}


def _ask(store: Any, size: int, number: int) -> None:
    store.recall(person(size, number), _unseen(_question(number)))


def _unseen(text: str) -> str:
    """The encoder keeps its readings for a minute, which must help no timed call."""
    return f"{text.rstrip('?')} #{next(_serial)}?"


def _question(number: int) -> str:
    return texts.question(Random(number))


def _vector(text: str) -> list[float]:
    """The encoder alone. The others do not pay for the classifiers that run on it in Memsteward."""
    if not (model := encoder.load()):
        raise SystemExit("The encoder did not load.")
    return list(model.vectors([text])[0].tolist())


def _rivals_database(folder: Path) -> str:
    password = cluster.superuser_password(folder / "postgres")
    server = (
        f"postgresql://postgres:{password}@{os.environ['DATABASE_URL'].partition('@')[2].rpartition('/')[0]}"
    )
    with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
        connection.execute("CREATE DATABASE rivals")
    return f"{server}/rivals"
