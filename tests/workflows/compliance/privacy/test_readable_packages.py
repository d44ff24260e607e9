"""Chats, tasks, checkpoints and aliases, as their person reads them."""

import json
import pickle
import re
from html import unescape

import ormsgpack

from governance.people.subjects import find_subject
from tests.workflows.compliance.privacy.desk import unpacked
from tests.workflows.state.runs.tasks import Task
from tests.world import ok
from workflows.compliance.privacy.packages import checkpoints
from workflows.people import aliases


def read(page):
    return " ".join(unescape(re.sub(r"<[^>]+>", " ", page)).split())


def test_chats_tasks_and_aliases_read_as_what_they_are(acme):
    session = ok(acme.agent.post("/sessions", {"subject": "alice"}))["id"]
    for role, content in [("user", "Is <b>my</b> desk booked?"), ("assistant", "Yes, by the window")]:
        ok(acme.agent.post(f"/sessions/{session}/turns", {"role": role, "content": content}))
    ok(Task(acme.agent).ask({"tool": "grant_access", "resource": "A dashboard", "arguments": {"days": 3}}))
    with acme.entered():
        aliases.add(acme.system, find_subject(acme.system, "alice"), "email", "Alice@example.com")
    portal = acme.portal()

    data, page = unpacked(portal.post("/portal/data/download/access"))
    assert re.search(r"You · [^·]+ Is <b>my</b> desk booked\? Helper · [^·]+ Yes, by the window", read(page))
    assert re.search(r"leave to use grant_access .* Applies to A dashboard With days: 3", read(page))
    assert ("Last position" in page, "Alice@example.com" in page) == (False, True)
    assert [each["position"] for each in data["workflows.turn"]] == [1, 2]
    portable = json.loads(portal.post("/portal/data/download/portability").getvalue())
    for each in (data, portable):
        assert [(alias["type"], alias["value"]) for alias in each["aliases"]] == [
            ("email", "Alice@example.com")
        ]


def test_a_checkpoint_is_opened_without_running_what_it_names(tmp_path):
    def saved(kind, body):
        return checkpoints.decode(json.dumps([kind, None]).encode() + b"\n" + body)

    def packed(**values):
        return saved("msgpack", ormsgpack.packb({"channel_values": values}))

    def thing(*parts):
        return ormsgpack.Ext(0, ormsgpack.packb(parts))

    target, deep = str(tmp_path / "made"), "x"
    for _ in range(200):
        deep = thing("builtins", "set", deep)
    values = packed(call=thing("os", "mkdir", target), key=thing("pydantic", "SecretStr", "hunter2")).values
    assert (values["call"], "hunter2" in values["key"], list(tmp_path.iterdir())) == (target, False, [])
    assert "cannot safely open" in saved("pickle", pickle.dumps({"a": 1})).problem
    for unreadable in (packed(deep=deep), saved("msgpack", b"\xc1"), checkpoints.decode(b"\xff\x00")):
        assert (unreadable.values, bool(unreadable.problem)) == (None, True)
    assert checkpoints.decode(b"plain words").values == {"text": "plain words"}
