"""What a recall has to read, build and unpack, counted."""

from datetime import timedelta
from unittest import mock

import pytest
from cachetools import TTLCache
from django.db import connection, connections
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from benchmarks.speed.copies import copy_memory
from governance.auth.authentication import actor_for_key
from governance.models import Owner
from governance.people import teams
from memories.admission.drafts import Address, Draft
from memories.content import Content
from memories.models import Memory, Version
from memories.search import cache
from memories.search import index as indexing
from memories.search.entries import Entries
from memories.search.segments import Segment
from memories.writing import writes
from tests.world import at_once, ok, turned_back, work


@pytest.fixture
def indexed():
    """Return a function that says how many memories have been indexed since it was last called."""
    with mock.patch.object(Segment, "of", wraps=Segment.of) as spy:

        def count():
            calls, spy.call_args_list = spy.call_args_list, type(spy.call_args_list)()
            return sum(len(call.args[0]) for call in calls)

        yield count


def multiply(acme, memory_id, count, metadata=lambda _number: {}):
    with acme.entered():
        Version.objects.update(compared=True)
        contents = [Content(f"Likes tea {number}", metadata=metadata(number)) for number in range(count)]
        copy_memory(memory_id, [(each, None) for each in contents])
        return Memory.objects.get(id=memory_id).owner_id


def index_of(acme, owner_id):
    with acme.entered():
        return cache.index_of(Owner.objects.get(id=owner_id))


def use_cache(monkeypatch, size=cache.MAX_BYTES, **options):
    smaller = TTLCache(size, cache.MAX_AGE_SECONDS, getsizeof=cache._indexes.getsizeof, **options)
    monkeypatch.setattr(cache, "_indexes", smaller)
    return smaller


def test_members_share_one_index_of_their_team_and_a_write_copies_none_of_it(acme, indexed):
    team_id, members = multiply(acme, acme.share("Tea is at four"), 1000), ["alice", "bob", "carol", "dan"]
    for member in members:
        teams.add_member(acme.system, "support", member)
    indexed(), cache.clear()

    found = at_once(*[lambda member=member: acme.agent.recalled("tea", member) for member in members])
    assert ([len(each) for each in found], indexed()) == ([10] * 4, 1001)

    largest = index_of(acme, team_id).segments[0]
    acme.share("The oboe is in the attic")
    assert [acme.agent.recalled("oboe", each) for each in members] == [["The oboe is in the attic"]] * 4
    assert (indexed(), index_of(acme, team_id).segments[0]) == (1, largest)


def test_the_search_for_conflicts_indexes_only_what_is_new(acme, indexed):
    multiply(acme, acme.agent.remember("Likes tea"), 600)
    acme.agent.recall("tea"), indexed()
    for text in ("Plays the oboe", "Lives in Porto"):
        acme.agent.remember(text)
        work()
        assert indexed() == 1


def test_indexes_that_outgrow_the_cache_together_are_not_built_for_each_recall(acme, indexed, monkeypatch):
    use_cache(monkeypatch, 120_000)
    owners = [
        multiply(acme, each, 700) for each in (acme.share("Tea is at four"), acme.agent.remember("Likes tea"))
    ]
    acme.agent.remember("Likes tea", "bob")
    for subject in ("alice", "alice", "bob"):
        acme.agent.recall("tea", subject)
    indexed()
    assert [len(acme.agent.recalled("tea", each)) for each in ("alice", "bob", "alice")] == [10, 1, 10]
    assert indexed() == 0
    assert min(index_of(acme, each).size for each in owners) > 120_000


def test_a_recall_that_began_before_another_threads_write_takes_the_newer_index(acme, indexed):
    owner_id = multiply(acme, acme.agent.remember("Likes tea"), 20)
    with acme.entered():
        as_it_was = Owner.objects.get(id=owner_id)
    acme.agent.remember("Plays the oboe")
    newer = index_of(acme, owner_id)
    indexed()
    with acme.entered():
        assert (cache.index_of(as_it_was), indexed()) == (newer, 0)


def test_an_index_that_is_ahead_of_a_restored_database_is_dropped(acme):
    acme.agent.remember("Likes tea")
    with turned_back():
        acme.agent.remember("Likes green tea")
        assert len(acme.agent.recalled("tea")) == 2
    assert acme.agent.recalled("tea") == ["Likes tea"]


def test_a_transaction_that_has_written_builds_on_the_shared_index_and_leaves_it_alone(acme, indexed):
    owner_id = multiply(acme, acme.agent.remember("Likes tea"), 20)
    shared, agent = index_of(acme, owner_id), actor_for_key(acme.agent.key)
    indexed()
    with acme.entered():
        writes.remember(agent, Address(subject="alice"), Draft(Content("Plays the oboe")))
        assert (len(cache.index_of(Owner.objects.get(id=owner_id))), indexed()) == (22, 1)
    assert cache._indexes[owner_id].index is shared


def test_a_small_index_lasts_for_ten_minutes(acme, indexed, monkeypatch):
    now = 0
    use_cache(monkeypatch, timer=lambda: now)
    acme.agent.remember("Likes tea")
    built = []
    for wait in (0, 599, 599, 601):
        now += wait
        acme.agent.recall("tea")
        built.append(indexed())
    assert built == [1, 0, 1, 1]


@pytest.mark.parametrize(("room", "more_queries"), [(indexing.MAX_CONTENT_BYTES, 0), (50_000, 1)])
def test_large_metadata_stays_out_of_a_recalls_way_and_can_be_filtered_by(
    acme, indexed, monkeypatch, room, more_queries
):
    monkeypatch.setattr(indexing, "MAX_CONTENT_BYTES", room)
    multiply(acme, acme.agent.remember("Likes tea", "bob"), 800)
    owner_id = multiply(
        acme, acme.agent.remember("Likes tea"), 800, lambda n: {"n": n, "notes": "x" * 16_000}
    )

    def queries(subject):
        acme.agent.recall("tea", subject), indexed()
        with CaptureQueriesContext(connection) as captured:
            assert (len(acme.agent.recalled("tea", subject)), indexed()) == (10, 0)
        return len(captured)

    assert queries("alice") == queries("bob") + more_queries
    assert index_of(acme, owner_id).size < room + 300_000
    [found] = acme.agent.recall("tea", metadata={"n": {"gte": 799}})["results"]
    assert (found["text"], found["metadata"]) == ("Likes tea 799", {"n": 799, "notes": "x" * 16_000})


@pytest.mark.parametrize(
    ("asked", "results"),
    [({}, 10), ({"purpose": "billing"}, 0), ({"kind": ["episode"]}, 0), ({"min_score": 0.99}, 0)],
)
def test_a_recall_unpacks_little_more_than_it_supplies(acme, asked, results):
    multiply(acme, acme.agent.remember("Likes tea"), 1200)
    with mock.patch.object(Entries, "snapshot", autospec=True, side_effect=Entries.snapshot) as unpacked:
        assert len(acme.agent.recalled("tea", **asked)) == results
    assert unpacked.call_count <= 12


def test_what_may_be_supplied_is_found_behind_many_that_may_not_without_unpacking_them(acme):
    paused = acme.agent.remember("Likes tea")
    ok(acme.agent.post(f"/memories/{paused}/pause"))
    multiply(acme, paused, 1200)
    with acme.entered():
        [last] = copy_memory(paused, [(Content("Once had a cup of tea on a long and dull train ride"), None)])
        Memory.objects.filter(id=last).update(restrictions=[])
    with mock.patch.object(Entries, "snapshot", autospec=True, side_effect=Entries.snapshot) as unpacked:
        assert [each["id"] for each in acme.agent.recall("tea")["results"]] == [str(last)]
    assert unpacked.call_count < 50


def test_a_write_looks_for_pauses_and_corrections_without_reading_every_memory(acme):
    paused = acme.agent.remember("Plays the oboe")
    ok(acme.agent.post(f"/memories/{paused}/pause"))
    multiply(acme, acme.agent.remember("Likes tea"), 2000)
    with connections["owner"].cursor() as cursor:
        cursor.execute("ANALYZE memories_memory, memories_version")
    agent = actor_for_key(acme.agent.key)

    def rows_read():
        with connection.cursor() as cursor:
            cursor.execute(
                "SELECT sum(seq_tup_read + idx_tup_fetch) FROM pg_stat_xact_user_tables "
                "WHERE relname IN ('memories_memory', 'memories_version')"
            )
            return cursor.fetchone()[0]

    with acme.entered():
        before, yesterday = rows_read(), timezone.now() - timedelta(days=1)
        draft = Draft(Content("Lives in Porto"), observed_at=yesterday)
        assert writes.remember(agent, Address(subject="alice"), draft).memory_id
        assert 0 < rows_read() - before < 50


def test_an_index_in_constant_use_is_still_built_anew_after_the_database_went_back(acme, monkeypatch):
    now = 0
    use_cache(monkeypatch, timer=lambda: now)
    tea = acme.agent.remember("Likes tea")
    with turned_back():
        acme.agent.remember("Likes jazz")
        acme.agent.recalled("tea")
    ok(acme.agent.delete(f"/memories/{tea}"))
    for _ in range(3):
        now += cache.MAX_AGE_SECONDS * 0.4
        recalled = acme.agent.recalled("tea")
    assert recalled == []
