"""Files in the shapes that other products really write."""

import json

import pytest

from tests.workflows.exchange.imports.test_reading import fault, read, said
from workflows.exchange.imports.files.mapping import Mapping
from workflows.exchange.imports.files.options import Format

ALICE = Mapping(subject="alice")
BLOCKS = {
    "system/persona/soul": "My name is Robin",
    "system/human/work": "Teaches chemistry",
    "support/known_issues": "The export button is slow\nBob reported it",
    "user_bob": "Keeps bees",
    "user_preferences": "Likes tea",
}


def agent_file(blocks):
    listed = [{"label": label, "value": value, "limit": 5000} for label, value in blocks.items()]
    return {"agents": [{"name": "robin", "messages": []}], "groups": [], "blocks": listed}


def texts(content, **options):
    return [row.fault.code if row.fault else row.text for row in read(content, ALICE, **options)[1]]


def test_only_lettas_blocks_about_the_person_are_taken_unless_others_are_named():
    file = agent_file(BLOCKS)
    assert texts(file) == ["Teaches chemistry", "other_block", "other_block", "Likes tea"]
    assert texts(file, blocks="User_Bob, system/human") == ["Teaches chemistry", "Keeps bees"]
    for unclear in (
        fault(file, ALICE, blocks="user_bob,typo"),
        fault(agent_file({"user_bob": "Keeps bees"}), ALICE),
    ):
        assert (unclear.option, "user_bob" in unclear.message) == ("blocks", True)


@pytest.mark.parametrize("indent", [None, 2])
def test_an_agent_file_that_was_encoded_twice(indent):
    twice = json.dumps(json.dumps(agent_file({"human": "Likes café"}), indent=indent))
    for saved in (twice, f"```json\n// Exported\n{twice}\n```", f"{twice}\r\n".encode("utf-16")):
        assert texts(saved) == ["Likes café"]
    assert fault(twice[:-9], ALICE).code == fault(f"{twice}\n{twice}", ALICE).code == "malformed_json"


def test_what_mem0_has_replaced_stays_out_and_its_session_is_the_run():
    old = {"id": "1", "memory": "Drives a Subaru", "user_id": "alice", "replaced_by": "2"}
    new = {
        "id": "2",
        "memory": "Sold the Subaru",
        "user_id": "alice",
        "replaced_by": None,
        "session_id": "r1",
    }
    python = json.dumps({"results": [old, new]})
    for content in (python, python.replace("_id", "Id").replace("_by", "By")):
        format, (replaced, current) = read(content)
        assert (format, replaced.fault.code) == (Format.MEM0, "out_of_use")
        assert (current.fault, current.subject, current.tags) == (None, "alice", ("run_id:r1",))


def test_the_items_of_an_openai_conversation():
    def message(number, role, text):
        content = [{"type": "output_text" if role == "assistant" else "input_text", "text": text}]
        return {
            "type": "message",
            "id": f"msg_{number}",
            "status": "completed",
            "role": role,
            "content": content,
        }

    items = [
        message(1, "user", "Where is my parcel?"),
        {"type": "reasoning", "id": "rs_1", "summary": []},
        {
            "type": "file_search_call",
            "id": "fs_1",
            "results": [{"file_id": "file-1", "text": "Delivery times"}],
        },
        message(2, "assistant", "In Porto."),
        message(3, "user", "Thanks"),
        {"type": "function_call", "id": "fc_1", "call_id": "call_1", "name": "close", "arguments": "{}"},
    ]
    expected = [
        ("msg_1", "user", "Where is my parcel?"),
        ("msg_1", "assistant", "In Porto."),
        ("msg_1", "user", "Thanks"),
    ]
    for listed, count in ((items[::-1], 3), (items[3::-1], 2), (items[:4], 2)):
        format, rows = read({"object": "list", "data": listed, "has_more": False}, ALICE)
        assert (format, [(row.thread, row.role, row.text) for row in rows]) == (
            Format.OPENAI,
            expected[:count],
        )


def test_a_log_of_calls_is_not_taken_for_openais():
    call = {"id": "ws_1", "type": "sales_call", "call_id": "7", "user_id": "alice", "text": "Likes tea"}
    assert said([call]) == [("alice", "Likes tea", None)]


def test_claudes_memories():
    account = {
        "conversations_memory": "**Work context**\n\nTeaches art.\n\n**Top of mind**\n\nIs learning Greek.",
        "project_memories": {"0199": "Writes a textbook."},
        "memory_files": [{"path": "/index.md"}],
        "account_uuid": "u-1",
    }
    for content in ([account], account):
        assert texts(content) == ["Teaches art.", "Is learning Greek.", "Writes a textbook."]
    assert said([account], Mapping(columns={"subject": "account_uuid"}))[0][0] == "u-1"
