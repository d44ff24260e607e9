import pytest

from memories.models import Memory
from memories.versions.snapshots import Snapshot
from memsteward.api.core.replies import fast_serializer
from memsteward.api.memories.shapes import UnownedMemorySerializer


@pytest.mark.parametrize("readable", [True, False])
def test_the_fast_serializer_gives_what_drf_does(acme, readable):
    parent = acme.agent.remember("Likes tea")
    child = acme.agent.remember(
        "Likes green tea", key="tea", value=[1], tags=["a"], metadata={"b": {"c": 1}}, derived_from=[parent]
    )
    with acme.entered():
        memory = Memory.objects.get(id=child)
        snapshot = Snapshot.of(memory, memory.shown, readable=readable)
    assert fast_serializer(UnownedMemorySerializer)(snapshot) == UnownedMemorySerializer(snapshot).data
