from tests.workflows.state.sessions.chats import opened, said_in, set_value
from tests.world import ok, words


def test_the_person_reads_and_clears_their_own_chats(acme):
    first = opened(acme.agent, "<b>Book</b> a room", {"role": "tool", "content": "Room 4 is free"})
    second, bobs = opened(acme.agent, "Off the record", clean=True), opened(acme.agent, "Mine", subject="bob")
    ok(set_value(acme.agent, first, "language", "French"))
    portal, page = acme.portal(), f"/portal/conversations/{first[-36:]}"
    listed = words(portal.get("/portal/conversations"))
    assert (
        listed.index("<b>Book</b> a room") < listed.index("Off the record") < listed.index("Without memory")
    )
    assert "Mine" not in listed
    assert "language French" in words(portal.get(page))
    assert "Room 4 is free" in words(portal.get(page))

    assert "1 chat is cleared" in words(portal.post(f"{page}/clear", follow=True))
    assert (acme.agent.get(first).status_code, said_in(acme.agent, second)) == (404, ["Off the record"])
    assert "No chats are kept" in words(portal.post("/portal/conversations/clear", follow=True))
    assert said_in(acme.agent, bobs) == ["Mine"]
    assert [event["actor_type"] for event in acme.events(action="session.cleared")] == ["person"] * 2


def test_staff_read_a_session_under_a_grant_and_without_special_categories(acme):
    path = opened(acme.agent, "My okapi needs a room", "I have diabetes", name="okapi chat")
    ok(set_value(acme.agent, path, "pet", "okapi"))
    admin = acme.console("admin")

    def seen():
        pages = [admin.get(f"/console/workflows{each}") for each in (path, "/sessions")]
        replies = [acme.admin.get(each) for each in ("/sessions", path, f"{path}/turns", f"{path}/values")]
        return "".join(each.text for each in pages + replies)

    assert "okapi" not in seen()
    ok(
        acme.admin.post(
            "/access-grants", {"subject": "alice", "purpose": "support", "reason": "Her ticket 7"}
        )
    )
    shown = seen()
    assert shown.count("okapi") == 4
    assert "diabetes" not in shown
    assert len(acme.events(action="staff.looked")) == 3
