import pytest
from django.utils import timezone

from governance.models import Staff
from governance.staff import federation
from governance.staff.members import Duties
from tests.governance.staff.test_staff import post_of
from tests.world import Api, ok, turned_back, words, work
from workflows.provisioning import Plan, StaffPlan, provision
from workflows.replay import replay


def make_operator(email):
    post = StaffPlan(email=email, duties=Duties(roles=["admin"]), key=True)
    return Api(provision(Plan(slug="installation", staff=[post]))[email])


def operators(api):
    return {each["email"]: each["staff_id"] is not None for each in api.results("/operators")}


@pytest.mark.parametrize("route", ["page", "api", "provider", "restored", "earlier release"])
def test_the_founders_post_as_operator_passes_on_with_their_removal(acme, route):
    founder, second = make_operator(acme.email("admin")), acme.hire("second", roles=["admin"])
    leaving, pages = post_of(acme, "admin"), acme.console("second")
    assert operators(second) == {acme.email("admin"): True}
    assert "On your staff" in words(pages.get("/console/teams"))
    match route:
        case "page":
            assert "It passes to second@" in words(pages.get(f"/console/staff/{leaving}/remove"))
            pages.post(f"/console/staff/{leaving}/remove")
        case "api":
            ok(second.delete(f"/staff/{leaving}"))
        case "provider":
            for roles in (["admin"], []):
                who = {"issuer": "https://id.example", "sub": "1", "email": acme.email("admin"), "name": ""}
                federation.admit(acme.system, federation.Identity(**who, roles=roles))
        case "restored":
            with turned_back():
                ok(second.delete(f"/staff/{leaving}"))
            replay()
        case "earlier release":
            with acme.entered():
                Staff.objects.filter(id=leaving).update(removed_at=timezone.now())
            work()
    assert founder.get("/reviews").status_code == 401
    assert acme.console("admin").get("/console/").status_code != 200
    assert operators(second) == {acme.email("second"): True}

    make_operator(acme.email("admin"))
    work()
    assert operators(second) == {acme.email("second"): True, acme.email("admin"): False}


def test_another_organisation_cannot_unseat_an_operator_or_inherit_the_post(acme, globex):
    make_operator("host@example.com")
    make_operator(globex.email("reviewer"))
    provision(
        Plan(slug="globex", staff=[StaffPlan(email="host@example.com", duties=Duties(roles=["auditor"]))])
    )
    for post in globex.admin.results("/staff"):
        if post["email"] in {"host@example.com", globex.email("reviewer")}:
            ok(globex.admin.delete(f"/staff/{post['id']}"))
    work()
    assert operators(globex.admin) == {"host@example.com": False}


def test_the_post_passes_to_an_admin_who_had_a_lesser_one(acme):
    make_operator(acme.email("admin"))
    second = acme.hire("second", roles=["admin"])
    post = StaffPlan(email=acme.email("second"), duties=Duties(roles=["auditor"]), key=True)
    at_installation = Api(provision(Plan(slug="installation", staff=[post]))[post.email])
    ok(second.delete(f"/staff/{post_of(acme, 'admin')}"))
    assert [each["roles"] for each in at_installation.results("/staff")] == [["admin", "auditor"]]
