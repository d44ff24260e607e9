"""Imports, for someone who has several ids or comes back."""

from datetime import UTC, datetime

from tests.workflows.compliance.privacy.desk import Desk
from tests.workflows.exchange.imports.test_uploads import key_of, run, texts, upload
from tests.workflows.people.linking import alias
from tests.world import ok, work


def test_a_late_erasure_takes_rows_under_every_id_but_none_from_a_later_upload(acme):
    ok(alias(acme.agent, "alice", "al@example.com"))
    earlier = upload(acme, "user_id,text\nAL@example.com,Likes jazz\nalice,Likes tea\nbob,Likes golf\n")
    hold = ok(acme.compliance.post("/holds", {"subject": "alice", "reason": "A claim"}))
    Desk(acme).run("erasure")
    later = upload(
        acme, f"user_id,text,updated_at\nalice,Has moved to Porto,{datetime.now(UTC).isoformat()}\n"
    )
    key = key_of(acme, later)

    ok(acme.compliance.post(f"/holds/{hold['id']}/release", {"reason": "Settled"}))
    work()

    assert key_of(acme, later) == key
    assert [run(acme, each)["outcomes"]["stored"] for each in (earlier, later)] == [1, 1]
    refused = acme.admin.results(f"/imports/{earlier}/refusals")
    assert ["after the file was uploaded" in str(each) for each in refused] == [True, True]
    assert texts(acme, "alice") == ["Has moved to Porto"]


def test_a_row_is_imported_once_under_an_alias_and_across_a_merge(acme):
    ok(alias(acme.agent, "alice", "al@example.com"))
    content = "user_id,text\nal@example.com,Likes jazz\nvisitor,Likes golf\n"
    run(acme, upload(acme, content))
    for subject in ("alice", "visitor"):
        (memory,) = acme.agent.results("/memories", subject=subject)
        correction = {"text": f"{memory['text']} no more", "source": {"type": "user_statement"}}
        ok(acme.agent.patch(f"/memories/{memory['id']}", correction))
    ok(acme.agent.post("/subjects/merge", {"subject": "visitor", "into": "alice"}))

    assert run(acme, upload(acme, content))["outcomes"]["duplicate"] == 2
    assert texts(acme, "alice") == ["Likes golf no more", "Likes jazz no more"]
