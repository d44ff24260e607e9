from memories.models import Memory
from memories.search.index import Index
from tests.world import ok


def test_a_change_leaves_alone_the_matches_that_a_recall_is_still_ranking(acme):
    index, first = Index(model=""), acme.agent.remember("Likes tea")

    def refreshed():
        with acme.entered():
            index.apply(Memory.objects.order_by("generation"))
        return index.match(["tea"], None)

    before = refreshed()
    traits = before.traits.tolist()
    ok(acme.agent.delete(f"/memories/{first}"))
    acme.agent.remember("Plays the oboe on Sundays")

    assert [entry.text for entry in refreshed().entries] == ["Plays the oboe on Sundays"]
    assert ([entry.text for entry in before.entries], before.traits.tolist()) == (["Likes tea"], traits)
