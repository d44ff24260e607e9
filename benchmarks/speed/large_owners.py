"""Fills one person after another with more memories, and times the recall action on each."""

import resource
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import cache, partial
from itertools import islice
from random import Random
from statistics import median
from typing import Any

import numpy as np
from django.db import connections

from benchmarks.scratch import scratch_agent
from benchmarks.speed import texts
from benchmarks.speed.copies import copy_memory
from benchmarks.speed.site import Caller, served
from benchmarks.speed.timing import timed
from governance.actors import AgentActor, SystemActor
from governance.agents import api_keys
from governance.models import Tenant
from governance.models.base import found
from governance.tenancy import in_tenant
from governance.vocabulary import Source
from memories.admission.drafts import Address, Draft
from memories.conflicts import neighbours
from memories.content import Content
from memories.language import embedding
from memories.language.embedding import Embedded
from memories.models import Memory
from memories.recall.recalling import recall
from memories.recall.selection import Question
from memories.writing import writes

# Each owner's count of memories, and the characters of metadata on each.
OWNERS = {
    "100": (100, 0),
    "800": (800, 0),
    "800 with 16 KB of metadata": (800, 16_000),
    "10,000": (10_000, 0),
    "26,000": (26_000, 0),
    "100,000": (100_000, 0),
}
_BATCH = 250


def measure(owners: Mapping[str, tuple[int, int]] = OWNERS, rounds: int = 30) -> dict[str, dict[str, Any]]:
    agent, results = scratch_agent(), {}
    for number, (name, (count, metadata)) in enumerate(owners.items()):
        fill(agent, subject := f"person-{number}", count, metadata)
        results[name] = _figures(agent, subject, rounds)
    return results


def measure_over_http(rounds: int = 30) -> dict[str, dict[str, Any]]:
    """Recall for the people whom `measure` has filled, from one real web process."""
    system, results = SystemActor(tenant_id=Tenant.objects.get(slug="benchmark").id), {}
    key, chance = api_keys.create_agent_key(system, "agent").secret, Random(1)
    with served("--no-worker") as site:
        agent = Caller(site, Authorization=f"Bearer {key}")
        for number, name in enumerate(OWNERS):
            asks = (f"{texts.question(chance).rstrip('?')} #{number}{each}?" for each in range(rounds + 1))
            first, *warm = (timed(partial(agent.recall, f"person-{number}", each)) for each in asks)
            results[name] = {
                "http_first_ms": round(first),
                "http_warm_ms": round(median(warm), 1),
                "web_process_mb": site.largest_web_process_mb(),
            }
    return results


def fill(agent: AgentActor, subject: str, count: int, metadata: int) -> None:
    original, wordings = _write(agent, subject, "Keeps a diary"), _wordings(count - 1, metadata)
    while batch := list(islice(wordings, _BATCH)):
        with in_tenant(agent.tenant_id):
            copy_memory(original.id, batch)
    with connections["owner"].cursor() as cursor:
        cursor.execute("ANALYZE")


def _figures(agent: AgentActor, subject: str, rounds: int) -> dict[str, Any]:
    chance = Random(0)

    def ask(**filters: Any) -> float:
        question = Question(subject=subject, query=texts.question(chance), **filters)
        embedding.embed_query(question.query)  # the encoder remembers it, so its pass is not timed
        return _cpu_ms(partial(recall, agent, question))

    first, warm = ask(), [ask() for _round in range(rounds)]
    filtered = [ask(metadata={"shelf": 7}) for _round in range(rounds)]
    after_write, comparing = [], []
    for number in range(rounds):
        _write(agent, subject, f"Has read {number} books on sailing")
        after_write.append(ask())
        memory = _write(agent, subject, f"Has seen {number} films on chess")
        with in_tenant(agent.tenant_id):
            among = list(neighbours.recalled_beside(memory.shown))
            comparing.append(_cpu_ms(partial(neighbours.nearest, memory.shown, among)))
    return {
        "first_ms": round(first),
        "warm_ms": round(median(warm), 1),
        "filtered_ms": round(median(filtered), 1),
        "after_write_ms": round(median(after_write), 1),
        "neighbours_ms": round(median(comparing), 1),
        "peak_mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024,
    }


def _cpu_ms(call: Callable[[], object]) -> float:
    start = time.process_time()
    call()
    return 1000 * (time.process_time() - start)


def _write(agent: AgentActor, subject: str, text: str) -> Memory:
    admission = writes.remember(agent, Address(subject=subject), Draft(Content(text), Source.USER_STATEMENT))
    with in_tenant(agent.tenant_id):
        return Memory.objects.select_related("head").get(id=found(admission.memory_id))


def _wordings(count: int, metadata: int) -> Iterator[tuple[Content, Embedded]]:
    """Each has a word of its own, and the embedding of one of 400 sentences, with noise."""
    chance, noise = Random(0), np.random.default_rng(0)
    for number in range(count):
        text, embedded = chance.choice(_sentences())
        vector = (embedded.vector + noise.normal(0, 12, len(embedded.vector))).clip(-127, 127).astype(np.int8)
        notes = {f"note {each}": chance.randbytes(90).hex() for each in range(metadata // 200)}
        content = Content(f"{text}, see note {number}", metadata={"shelf": number % 20, **notes})
        yield content, replace(embedded, vector=vector)


@cache
def _sentences() -> list[tuple[str, Embedded]]:
    said = texts.memories(400)
    return [(text, found(each)) for text, each in zip(said, embedding.embed_all(said), strict=True)]
