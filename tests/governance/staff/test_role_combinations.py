from itertools import combinations

import pytest
from django.urls import reverse

from governance.models import Staff
from governance.permissions import Role
from tests.world import ok, work


@pytest.mark.slow
def test_a_set_of_roles_may_do_only_what_one_of_them_may(acme):
    """Each attempt is made so that it changes nothing, and fails for another reason if it is permitted."""
    holder, attempts = acme.hire("holder", roles=["reviewer"], teams=["support"]), {}
    places = {
        "support": {"scope": "team", "team": "support"},
        "finance": {"scope": "team", "team": "finance"},
        "tenant": {"scope": "tenant", "purpose": "billing"},
    }
    for name, place in places.items():
        memory, _other = (
            acme.share(f"Staging is rebuilt on {day}", **place) for day in ("Sundays", "Mondays")
        )
        work()
        (conflict,) = [each["id"] for each in acme.admin.results("/conflicts") if memory in each["memories"]]
        review = acme.admin.review_of(acme.agent.remember("Lunch is free", **place))["id"]
        stale, same = {"digest": "stale"}, {"text": "Staging is rebuilt on Sundays"}
        attempts |= {
            (name, "read"): ("GET", f"/memories/{memory}"),
            (name, "propose"): ("POST", "/memories", same | place),
            (name, "change"): ("PATCH", f"/memories/{memory}", same),
            (name, "reinstate"): ("POST", f"/memories/{memory}/reinstate"),
            (name, "see conflict"): ("GET", f"/conflicts/{conflict}"),
            (name, "resolve"): (
                "POST",
                f"/conflicts/{conflict}/resolve",
                {"resolution": "dismiss", "seen": "0"},
            ),
            (name, "undo"): ("POST", f"/conflicts/{conflict}/undo"),
            (name, "approve"): ("POST", f"/reviews/{review}/approve", stale),
            (name, "resubmit"): ("POST", f"/reviews/{review}/resubmit", stale | same),
        }
        attempts[name, "page"] = ("PAGE", reverse("console:conflict", args=[conflict]))
    pages = acme.console("holder")

    def permitted(roles):
        with acme.entered():
            Staff.objects.filter(user__email=acme.email("holder")).update(roles=list(roles))
        return {
            name
            for name, (method, *rest) in attempts.items()
            if (pages.get(*rest) if method == "PAGE" else holder.request(method, *rest)).status_code
            not in {403, 404}
        }

    alone = {role: permitted([role]) for role in Role.values}
    assert alone["admin"] == set(attempts)
    assert alone["reviewer"] == {each for each in attempts if each[0] == "support"}
    for size in range(2, len(Role) + 1):
        for roles in combinations(Role.values, size):
            assert permitted(roles) == set().union(*(alone[role] for role in roles)), roles
    assert len(ok(acme.admin.get("/conflicts"))["results"]) == len(places)
