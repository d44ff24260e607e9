"""The statement that a recall begins with is SQL, so these compare it with the queries behind the portal."""

from datetime import timedelta
from itertools import product

from django.db import transaction
from django.utils import timezone

from governance.auth.authentication import actor_for_key
from memories.access import conflicts
from memories.lifecycle import ageing
from memories.models import Conflict, Memory, Version
from memories.recall.facts import load_facts
from memories.review import waiting
from tests.world import work


def test_what_waits_is_counted_as_the_portal_lists_it_whatever_becomes_of_a_memory(acme):
    held = acme.agent.remember("Is allergic to peanuts")
    asked = acme.agent.remember("Likes tea")
    acme.agent.remember("Likes tea", scope="team", team="support")
    acme.agent.remember("The lift is slow", scope="team", team="support")
    acme.agent.remember("Is allergic to nuts", "bob")
    acme.agent.remember("Lives in Lisbon")
    disputed = acme.agent.remember("Lives in Porto")
    work()
    agent, past = actor_for_key(acme.agent.key), timezone.now() - timedelta(days=1)

    def counted_and_listed():
        facts = load_facts(agent, "alice", timezone.now())
        unanswered = Conflict.objects.filter(conflicts.undecided(), asked_id=facts.subject_id, advice="")
        lists = waiting.waiting_for(facts.subject_id), ageing.asked_of(facts.subject_id), unanswered
        return facts.waiting, sum(each.count() for each in lists)

    changes = [
        {"head": None},
        {"status": "superseded"},
        {"expires_at": past},
        {"restrictions": ["quarantined"]},
        {"restrictions": ["suppressed"]},
    ]
    with acme.entered():
        Memory.objects.filter(id=asked).update(asked_at=past)
        Conflict.objects.update(asked_id=Memory.objects.get(id=disputed).owner_id)
        assert counted_and_listed() == (4, 4)
        for memory_id, change in product([held, asked, disputed], changes):
            with transaction.atomic():
                Memory.objects.filter(id=memory_id).update(**change)
                if "expires_at" in change:
                    Version.objects.filter(memory_id=memory_id).update(**change)
                counted, listed = counted_and_listed()
                assert counted == listed, change
                transaction.set_rollback(True)
