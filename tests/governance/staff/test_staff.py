from tests.world import at_once, ok, refusal


def post_of(world, role):
    return next(post["id"] for post in world.auditor.results("/staff") if post["email"] == world.email(role))


def test_removing_someone_ends_their_key_and_their_session(acme):
    pages = acme.console("reviewer")
    ok(acme.admin.delete(f"/staff/{post_of(acme, 'reviewer')}"))
    assert acme.reviewer.get("/reviews").status_code == 401
    assert pages.get("/console/reviews")["Location"].startswith("/accounts/login/")


def test_a_key_follows_its_holders_roles(acme):
    ok(acme.admin.patch(f"/staff/{post_of(acme, 'reviewer')}", {"roles": ["auditor"]}))
    assert (acme.reviewer.get("/reviews").status_code, acme.reviewer.get("/jobs").status_code) == (403, 200)


def test_the_last_admin_stays(acme):
    admin = f"/staff/{post_of(acme, 'admin')}"
    assert refusal(acme.admin.delete(admin)) == (409, "last_admin")
    assert refusal(acme.admin.patch(admin, {"roles": ["auditor"]})) == (409, "last_admin")


def test_two_admins_cannot_remove_each_other_at_once(acme):
    second = acme.hire("second", roles=["admin"])
    first_id, second_id = post_of(acme, "admin"), post_of(acme, "second")
    at_once(lambda: acme.admin.delete(f"/staff/{second_id}"), lambda: second.delete(f"/staff/{first_id}"))
    assert sum("admin" in post["roles"] for post in acme.auditor.results("/staff")) == 1


def test_leaving_a_team_takes_its_memories_out_of_the_next_recall(acme):
    acme.share("Staging is rebuilt on Sundays")
    assert acme.agent.recalled("staging")
    (member,) = acme.admin.results("/teams/support/members")
    ok(acme.admin.delete(f"/teams/support/members/{member['subject_id']}"))
    assert acme.agent.recalled("staging") == []
    ok(acme.admin.post("/teams/support/members", {"subject": "alice"}))
    assert acme.agent.recalled("staging")
