import os
import uuid

import psycopg
import pytest
from psycopg.types.json import Jsonb

from governance.vault.models import JournalEntry
from tests.outside import by_tcp, connect, copied, errand_of, read_through, result_of, retry_all, sent
from tests.workflows.people.linking import alias
from tests.world import SECRET, ok, refusal, words, work
from workflows.exchange.connections.stores import postgres
from workflows.models.connections import Flag, Sighting

pytestmark = pytest.mark.slow

ODD = "o'neil %s _"


@pytest.fixture
def theirs(database, settings):
    """A schema of someone else's in the tests' Postgres. `login` has a connection's settings for it."""
    settings.ALLOW_PRIVATE_ADDRESSES = True
    url = os.environ["MEMSTEWARD_OWNER_DATABASE_URL"]
    with psycopg.connect(url, autocommit=True) as connection, by_tcp(url) as login:
        connection.execute("CREATE SCHEMA theirs; SET search_path = theirs")
        connection.login = login
        yield connection
        connection.execute("DROP SCHEMA theirs CASCADE")


@pytest.fixture
def notes(acme, theirs, monkeypatch):
    monkeypatch.setattr(postgres, "PAGE_SIZE", 3)
    theirs.execute('CREATE TABLE "My notes" (id text PRIMARY KEY, meta jsonb, body text, at timestamptz)')
    rows = [
        ("alice#1", "alice", "Lives in Lisbon", "2020-01-01"),
        ("alice#2", "alice", "Plays the oboe", "now"),
        ("alice#3", "alice", f"Her key is {SECRET}", "now"),
        ("alice#4", "alice", "lives in  Lisbon.", "now"),
        ("b1", "alice2", "Lives in Lisbon", None),
        ("b2", ODD, "Has type 1 diabetes", "now"),
        ("b3", 42, "Likes tea", "now"),
        ("=b4", None, "Likes scones", "now"),
    ]
    for id, person, text, at in rows:
        theirs.execute(
            'INSERT INTO "My notes" VALUES (%s, %s, %s, %s)', [id, Jsonb({"user": person}), text, at]
        )
    fields = {"subject_field": "meta.user", "text_field": "body", "time_field": "at"}
    return connect(acme, "postgres", table="theirs.My notes", **theirs.login, **fields)


def left(theirs):
    return [id for (id,) in theirs.execute('SELECT id FROM "My notes" ORDER BY id')]


def test_a_scan_reports_what_is_there_and_keeps_none_of_it(acme, theirs, notes):
    before = left(theirs)
    report = read_through(acme, notes)

    assert report["status"] == "completed"
    assert report["counts"] == {
        "items": 8,
        "people": 4,
        "flagged": 5,
        "undated": 1,
        **dict.fromkeys(("secret", "special_category", "duplicate", "stale", "no_person"), 1),
    }
    assert {
        each["item"]: each["reasons"]
        for each in acme.admin.results(f"/connection-passes/{report['id']}/flags")
    } == {
        "{subject}#1": ["stale"],
        "{subject}#3": ["secret"],
        "{subject}#4": ["duplicate"],
        "b2": ["special_category"],
        "=b4": ["no_person"],
    }
    assert (
        "'=b4,no_person" in acme.auditor.get(f"/connection-passes/{report['id']}/export").getvalue().decode()
    )
    page = words(acme.console("auditor").get(f"/console/connections/passes/{report['id']}?reason=secret"))
    assert "{subject}#3 Secret an API key" in page
    assert "#4" not in page
    assert left(theirs) == before
    with acme.entered():
        assert not Sighting.objects.exists()
    ok(acme.admin.delete(f"/connections/{notes}"))
    with acme.entered():
        assert not Flag.objects.exists()
    assert JournalEntry.objects.get(kind="connection.saved").facts == {}


def test_an_import_goes_through_admission_and_adds_nothing_twice(acme, notes):
    first, second = (read_through(acme, notes, "import", purpose="billing") for _ in range(2))

    assert first["counts"] == {"items": 8, "stored": 4, "duplicate": 1, "pending_consent": 1, "rejected": 2}
    assert second["counts"] == {"items": 8, "duplicate": 6, "rejected": 2}
    memories = acme.agent.results("/memories", subject="alice")
    assert {(each["text"], each["purpose"], each["source"]["type"]) for each in memories} == {
        (text, "billing", "import") for text in ("Lives in Lisbon", "Plays the oboe")
    }
    refused = acme.admin.results(f"/connection-passes/{first['id']}/flags")
    assert sorted(each["reasons"] for each in refused) == [["no_person"], ["secret"]]


@pytest.mark.slow
def test_requests_reach_one_persons_rows_and_no_others(acme, theirs, notes):
    assert len(copied(acme)) == 4
    assert (copied(acme, "42"), copied(acme, "%")) == (["Likes tea"], [])
    assert [result_of(acme, sent(acme, "erasure", each)) for each in ("alice", ODD, "' OR ''='")] == [
        ("erased", 4),
        ("erased", 1),
        ("nothing_found", 0),
    ]
    assert left(theirs) == ["=b4", "b1", "b3"]


def test_a_delete_that_removes_nothing_is_not_taken_for_an_erasure(acme, theirs, notes):
    theirs.execute('CREATE RULE soft AS ON DELETE TO "My notes" DO INSTEAD NOTHING')
    request_id = sent(acme, "erasure")
    assert result_of(acme, request_id) == ("remaining", 4)

    theirs.execute('DROP RULE soft ON "My notes"')
    theirs.execute('ALTER TABLE "My notes" ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY')
    retry_all()
    assert "row security hides" in errand_of(acme, request_id)["problem"]

    theirs.execute('ALTER TABLE "My notes" DISABLE ROW LEVEL SECURITY')
    retry_all()
    assert result_of(acme, request_id) == ("erased", 4)


def test_the_test_button_names_what_is_wrong(acme, theirs, notes):
    right = ok(acme.admin.get(f"/connections/{notes}"))["settings"] | theirs.login
    for change, message in [
        ({"table": "theirs.nothing"}, "no table of that name"),
        ({"text_field": "bdoy"}, "lacks one of the columns"),
        ({"subject_field": "meta.usr"}, "no item names a person"),
        ({"password": "wrong"}, "refused the user or the password"),
        ({}, "2 of the first 3 items name a person"),
    ]:
        ok(acme.admin.patch(f"/connections/{notes}", {"settings": right | change}))
        trial = ok(acme.admin.post(f"/connections/{notes}/test"))
        assert (message in trial["message"], trial["works"]) == (True, not change), trial
        assert bool(ok(acme.admin.get(f"/connections/{notes}"))["problem"]) == bool(change)
    assert "Theirs Working Postgres or pgvector table · last tried just now Test Import" in words(
        acme.console("admin").get(f"/console/connections/{notes}")
    )


def test_a_password_is_never_shown_and_never_follows_to_another_address(
    acme, theirs, notes, settings, tmp_path
):
    def change(**values):
        return acme.admin.patch(f"/connections/{notes}", {"settings": values})

    shown = [change(time_field=""), acme.console("admin").get(f"/console/connections/{notes}/edit")]
    assert not any(theirs.login["password"].encode() in each.content for each in shown)
    assert ok(acme.admin.post(f"/connections/{notes}/test"))["works"]
    for moved in ({"host": "localhost"}, {"sslmode": "require"}):
        assert change(**moved).json()["errors"][0]["field"] == "settings.password"
    for bad in ({"host": str(tmp_path)}, {"host": "127.0.0.1,localhost"}, {"port": "0"}, {"pasword": "x"}):
        assert refusal(change(**bad, password="x")) == (400, "invalid")

    settings.ALLOW_PRIVATE_ADDRESSES = False
    assert refusal(change(host="localhost", password="x")) == (400, "private_address")
    assert "private network" in ok(acme.admin.post(f"/connections/{notes}/test"))["message"]


def test_a_scan_waits_for_a_store_that_is_down_and_in_the_end_gives_up(acme, theirs, notes):
    theirs.execute('ALTER TABLE "My notes" RENAME TO away')
    run = read_through(acme, notes)
    assert run["status"] == "waiting"
    assert refusal(acme.admin.post(f"/connections/{notes}/import")) == (409, "pass_running")
    for _ in range(7):
        retry_all()
    assert ok(acme.admin.get(f"/connection-passes/{run['id']}"))["status"] == "stopped"

    run = read_through(acme, notes)
    theirs.execute('ALTER TABLE away RENAME TO "My notes"')
    retry_all()
    assert ok(acme.admin.get(f"/connection-passes/{run['id']}"))["counts"]["items"] == 8


def health_of(acme, connection_id):
    return ok(acme.admin.get(f"/connections/{connection_id}"))["health"]


@pytest.mark.slow
def test_nothing_found_counts_only_under_settings_that_have_found_someone(acme, theirs, notes):
    def change(**settings):
        ok(acme.admin.patch(f"/connections/{notes}", {"settings": settings}))
        return ok(acme.admin.post(f"/connections/{notes}/test"))

    assert change()["known_people"] == 1
    assert not change(subject_field="meta.usr")["works"]
    request_id = sent(acme, "erasure")
    errand = errand_of(acme, request_id)
    assert (errand["result"], "no item names a person" in errand["problem"]) == ("unverified", True)
    read_through(acme, notes)
    assert (health_of(acme, notes), len(left(theirs))) == ("failing", 8)

    theirs.execute("""ALTER TABLE "My notes" ADD bot text DEFAULT 'helper'""")
    assert "“meta.user” holds people" in change(subject_field="bot")["message"]
    assert not change(subject_field="meta.user", text_field="meta.nothing")["works"]
    work()
    assert (result_of(acme, request_id), health_of(acme, notes)) == (("erased", 4), "failing")

    assert change(text_field="body")["works"]
    theirs.execute('TRUNCATE "My notes"')
    assert result_of(acme, sent(acme, "erasure", "zed")) == ("nothing_found", 0)
    assert not change(time_field="")["finds_people"]
    errand = errand_of(acme, sent(acme, "erasure", "yan"))
    assert (errand["result"], health_of(acme, notes)) == ("unverified", "unverified")
    confirmed = ok(acme.compliance.post(f"/errands/{errand['id']}/confirm", {"note": "It is empty"}))
    assert "We have not checked" in confirmed["sentence"]


def test_a_test_fails_without_the_right_to_delete(acme, theirs, notes):
    theirs.execute('REVOKE DELETE ON "My notes" FROM CURRENT_USER')
    assert "would refuse an erasure" in ok(acme.admin.post(f"/connections/{notes}/test"))["message"]
    assert (len(copied(acme)), health_of(acme, notes)) == (4, "failing")


@pytest.mark.slow
def test_ids_are_compared_in_the_columns_own_type(acme, theirs):
    code = uuid.uuid4()
    theirs.execute("CREATE EXTENSION citext SCHEMA theirs")
    theirs.execute("CREATE TABLE t (id int, text text, mail citext, code uuid, number int, names text[])")
    theirs.execute("INSERT INTO t VALUES (1, 'Hers', 'Al@Example.com', %s, 7, '{al}')", [code])
    theirs.execute("INSERT INTO t VALUES (2, 'Both', 'bo@example.com', NULL, 8, '{al,bo}')")
    connection_id = connect(acme, "postgres", table="theirs.t", **theirs.login)
    for field, subject, found in [
        ("mail", "al@example.com", ["Hers"]),
        ("code", str(code).upper(), ["Hers"]),
        ("code", "alice", []),
        ("number", "7", ["Hers"]),
        ("number", "007", []),
    ]:
        ok(acme.admin.patch(f"/connections/{connection_id}", {"settings": {"subject_field": field}}))
        assert copied(acme, subject) == found, subject
    assert not ok(acme.admin.get(f"/connections/{connection_id}"))["problem"]

    ok(acme.admin.patch(f"/connections/{connection_id}", {"settings": {"subject_field": "names"}}))
    assert result_of(acme, sent(acme, "erasure", "al")) == ("needs_decision", 1)
    assert theirs.execute("SELECT text FROM t").fetchall() == [("Both",)]

    ok(acme.admin.patch(f"/connections/{connection_id}", {"settings": {"subject_field": "mail"}}))
    ok(alias(acme.agent, "alice", "BO@example.com"))
    assert copied(acme) == ["Both"], "once, though it is found under two spellings"


def test_every_row_is_read_when_ids_repeat_or_are_missing(acme, theirs, monkeypatch):
    monkeypatch.setattr(postgres, "PAGE_SIZE", 3)
    theirs.execute("CREATE TABLE t (id int, user_id text, text text)")
    ids = [1, 1, 2, 2, 2, 2, 2, 2, 2, 10, None, None, None, None]
    rows = [(id, f"Stamp {number // 2}") for number, id in enumerate(ids)]
    theirs.cursor().executemany("INSERT INTO t VALUES (%s, 'alice', %s)", rows)
    connection_id = connect(acme, "postgres", table="theirs.t", **theirs.login)

    assert read_through(acme, connection_id)["counts"]["items"] == len(ids)
    assert copied(acme) == sorted(text for _id, text in rows)


@pytest.mark.parametrize("sign", ["a date of creation", "their return", None])
def test_an_erasure_that_a_hold_has_delayed_leaves_what_was_added_since(acme, theirs, notes, desk, sign):
    hold = ok(acme.compliance.post("/holds", {"subject": "alice", "reason": "A claim"}))
    request_id = desk.run("erasure")
    theirs.execute("""INSERT INTO "My notes" VALUES ('new', '{"user": "alice"}', 'Has moved', now())""")
    if sign == "a date of creation":
        theirs.execute('ALTER TABLE "My notes" ADD inserted_at timestamptz')
        theirs.execute('UPDATE "My notes" SET inserted_at = at')

    ok(acme.compliance.post(f"/holds/{hold['id']}/release", {"reason": "Settled"}))
    work()
    if sign == "their return":
        acme.agent.remember("Is back")
        retry_all()

    (store,) = desk.read(request_id)["receipt"]["outside_stores"]
    expected = ("erased", 4, 1) if sign else ("needs_decision", 4, 0)
    assert (store["result"], store["found"], store["newer"]) == expected
    assert left(theirs) == ["=b4", "b1", "b2", "b3", "new"]


def test_a_test_that_has_missed_someone_takes_the_proof_away(acme, theirs, notes):
    assert ok(acme.admin.post(f"/connections/{notes}/test"))["works"]
    assert not ok(acme.admin.post(f"/connections/{notes}/test", {"subject": "zed"}))["works"]
    request_id = sent(acme, "erasure", "zed")
    assert result_of(acme, request_id)[0] == "unverified"
    assert ok(acme.admin.post(f"/connections/{notes}/test"))["works"]
    retry_all()
    assert result_of(acme, request_id) == ("nothing_found", 0)


def test_one_known_person_in_another_field_casts_doubt_on_the_chosen_one(acme, theirs):
    theirs.execute("CREATE TABLE t (id int, user_id text, customer text, text text)")
    theirs.execute(
        "INSERT INTO t VALUES (1, 's1', 'alice', 'A'), (2, 's2', 'zed', 'B'), (3, 's3', 'yan', 'C')"
    )
    connection_id = connect(acme, "postgres", table="theirs.t", **theirs.login)
    assert "“customer” holds people" in ok(acme.admin.post(f"/connections/{connection_id}/test"))["message"]


def test_an_address_is_found_in_lower_case_and_noticed_in_other_capitals(acme, theirs):
    theirs.execute("CREATE TABLE t (id int, user_id text, text text)")
    theirs.execute("INSERT INTO t VALUES (1, 'al@example.com', 'A'), (2, 'Bo@example.com', 'B')")
    connect(acme, "postgres", table="theirs.t", **theirs.login)
    assert result_of(acme, sent(acme, "erasure", "Al@Example.com")) == ("erased", 1)
    errand = errand_of(acme, sent(acme, "erasure", "bo@example.com"))
    assert (errand["result"], "other capitals" in errand["problem"]) == ("for_staff", True)
