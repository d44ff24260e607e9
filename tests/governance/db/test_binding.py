from uuid import uuid4

from memories.models import Memory


def test_a_list_of_ids_can_be_longer_than_a_statement_has_parameters(acme):
    wanted = acme.agent.remember("Likes tea")
    ids = [wanted, *(uuid4() for _ in range(66_000))]
    with acme.entered():
        (found,) = Memory.objects.filter(id__in=ids).exclude(purpose="100%'s")
    assert str(found.id) == wanted
