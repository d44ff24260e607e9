from datetime import timedelta
from uuid import uuid4

import pytest
from django.utils import timezone

from audit.inserting import insert, together
from governance.models import Subject, Team
from governance.prepared import Now, prepared
from memories.models import Version


def test_a_prepared_query_reads_afresh_in_each_tenant_and_at_each_time(acme, globex, clock):
    @prepared
    def teams(slug):
        return Team.objects.filter(slug=slug, created_at__lte=Now()).exclude(name__contains="100%")

    with acme.entered():
        insert([Team(slug="later", name="It's \\ here", created_at=timezone.now() + timedelta(hours=1))])
        assert teams("later") == []
        clock.shift(timedelta(hours=2))
        assert [team.name for team in teams("later")] == ["It's \\ here"]
    with globex.entered():
        assert teams("later") == []


def test_a_fixed_time_cannot_be_prepared(acme):
    with acme.entered(), pytest.raises(TypeError, match="Now"):
        prepared(lambda: Team.objects.filter(created_at__lte=timezone.now()))()


def test_prepared_rows_equal_the_orms(acme):
    acme.agent.remember("Likes tea", tags=["drinks"])
    with acme.entered():
        ids = [Subject.objects.get(id=Version.objects.get().owner_id).id, uuid4()]
        (quick,) = prepared(lambda ids: Version.objects.filter(owner_id__any=ids))(ids)
        usual = Version.objects.get()
        assert vars(quick) | {"_state": None} == vars(usual) | {"_state": None}
        assert quick.content.text == "Likes tea"


def test_inserts_that_go_together_arrive_at_the_end_or_not_at_all(acme):
    def slugs():
        return set(Team.objects.filter(slug__startswith="new").values_list("slug", flat=True))

    def fail():
        with together():
            insert([Team(slug="new-lost")])
            raise KeyError

    with acme.entered():
        with pytest.raises(KeyError):
            fail()
        with together():
            insert([Team(slug="new-one")])
            insert([Team(slug="new-two", name="{}")])
            assert slugs() == set()
        assert slugs() == {"new-one", "new-two"}
