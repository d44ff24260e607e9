import gc
import tracemalloc
from random import Random

import numpy as np
import pytest
from django.utils import timezone

from benchmarks.speed.copies import copy_memory
from memories.content import Content
from memories.language import search_terms
from memories.language.embedding import Embedded
from memories.models import Memory
from memories.search import cache
from memories.search import index as indexing
from memories.search.index import Index
from memories.search.ranking import Ranking
from memories.versions.snapshots import Snapshot
from tests.world import ok, work

WORDS = ["tea", "oboe", "chess", "sailing", "Gärten", "kites", "maps"]


def rows():
    return list(Memory.objects.select_related("head").order_by("generation"))


def texts(index):
    return [entry.text for entry in index.entries(range(len(index)))]


def made_up(count):
    """Some have no embedding, and some have windows."""
    chance, noise = Random(0), np.random.default_rng(0)
    for number in range(count):
        vectors = noise.integers(-60, 127, (3, 384), np.int8)
        embedded = Embedded("test", vectors[0], None if number % 7 else vectors[1:].ravel())
        yield Content(" ".join([*chance.choices(WORDS, k=4), str(number)])), embedded if number % 11 else None


def test_a_change_leaves_alone_the_index_that_a_recall_is_still_ranking(acme):
    first = acme.agent.remember("Likes tea")
    with acme.entered():
        before = Index(acme.id, "").after(rows())
    ok(acme.agent.delete(f"/memories/{first}"))
    acme.agent.remember("Plays the oboe on Sundays")

    with acme.entered():
        after = before.after(rows())
    assert (texts(before), texts(after)) == (["Likes tea"], ["Plays the oboe on Sundays"])
    assert [len(each.match([("tea",)]).postings["tea",].slots) for each in (before, after)] == [1, 0]


@pytest.mark.parametrize("room", [0, 10_000])
def test_an_entry_comes_back_as_it_went_in_whether_or_not_its_content_had_room(acme, monkeypatch, room):
    monkeypatch.setattr(indexing, "MAX_CONTENT_BYTES", room)
    parent = acme.agent.remember("Likes tea", observed_at="1961-04-12T06:07:00.000001Z", confidence=0.123)
    extras = {"key": "drink", "tags": ["a"], "value": [1.5, None], "metadata": {"n": {"big": 2**70}}}
    acme.agent.remember("Trinkt grünen Tee", derived_from=[parent], standing=True, **extras)
    with acme.entered():
        index = Index(acme.id, "").after(rows())
        assert index.entries([0, 1]) == [Snapshot.of(each, each.head) for each in rows()]
    assert bool(index.segments[0].entries.content_size) == bool(room)


def test_content_that_had_no_room_and_has_been_purged_since_gives_no_entry(acme, monkeypatch):
    monkeypatch.setattr(indexing, "MAX_CONTENT_BYTES", 0)
    gone = acme.agent.remember("Likes tea")
    with acme.entered():
        index = Index(acme.id, "").after(rows())
    ok(acme.agent.delete(f"/memories/{gone}"))
    work()
    assert index.entries([0]) == [None]


def test_an_index_that_has_followed_many_changes_ranks_as_a_new_one_does(acme, monkeypatch):
    original, chance, now = acme.agent.remember("Likes tea"), Random(0), timezone.now()
    with acme.entered():
        copy_memory(original, list(made_up(1500)))
        memories = rows()
        fresh, followed = Index(acme.id, "test"), Index(acme.id, "test")
        monkeypatch.setattr(indexing, "MAX_SEGMENT", 300)
        for start in range(0, len(memories), 37):
            followed = followed.after(memories[start : start + 37])
        changed = chance.sample(memories, 200)
        for number, memory in enumerate(changed):
            memory.head = memory.head if number % 2 else None
            followed = followed.after([memory])
        fresh = fresh.after([*(each for each in memories if each not in changed), *changed])

    assert (len(fresh.segments), len(followed)) == (1, 1401)
    assert 5 <= len(followed.segments) <= 12
    for query in made_up(3):
        scores = [ranked_by_id(index, query, now) for index in (followed, fresh)]
        assert scores[0] == pytest.approx(scores[1], abs=2e-4)
        assert list(scores[0].values()) == sorted(scores[0].values(), reverse=True)


def ranked_by_id(index, query, now):
    matches = index.match(search_terms.words(query[0].text)).with_meaning(query[1])
    return {hit.memory.id: hit.score for hit in Ranking([matches], now).everything()}


def test_an_index_states_its_size_truly_and_one_of_100_000_fits_the_cache(acme):
    original = acme.agent.remember("Likes tea")
    with acme.entered():
        wordings = [(content, each and Embedded("test", each.vector)) for content, each in made_up(2000)]
        copy_memory(original, wordings)
        memories = rows()
        Index(acme.id, "test").after(memories)  # decrypts them, and fills the stemmer's cache
        tracemalloc.start()
        index = Index(acme.id, "test").after(memories)
        gc.collect()
        held, _peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
    assert 0.8 * index.size < held < 1.1 * index.size
    assert index.size * 50 < cache.MAX_BYTES
