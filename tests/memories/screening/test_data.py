import pytest

from memories.screening import redact_data, screen_data

KEY = "sk-" + "a1B2c3D4" * 4


@pytest.mark.parametrize(
    ("data", "kind"),
    [
        ({"password": "hunter2x"}, "password"),
        ({"dbPassword": "letmein"}, "password"),
        ({"password": 123456}, "password"),
        ({"password": {"new": "letmein"}}, "password"),
        ({"pass\u200bword": "letmein"}, "password"),
        ({"env": [{"name": "DB_PASSWORD", "value": "letmein"}]}, "password"),
        ({"auth": {"token": "abcdefgh"}}, "api_key"),
        ({"X-API-Key": "abc123xyz"}, "api_key"),
        ({"api_keys": ["abc123xyz"]}, "api_key"),
        ({"a": [{"b": [[{"note": f"use {KEY}"}]]}]}, "api_key"),
        ({KEY: True}, "api_key"),
        ({"pin": 4821}, "pin"),
        ({"phone": 4155550132}, "phone"),
        ({"contact": {"phone_number": "555 0132"}}, "phone"),
        ({"n": 4111111111111111}, "card"),
        ({"ssn": "078051120"}, "national_id"),
        ({"ann@example.com": 1}, "email"),
        (["tea", "diabetes"], "health"),
        ({"religion": "Sikh"}, "religion"),
        ({"has_diabetes": True}, "health"),
        (["has_diabetes"], "health"),
        ({"tags": ["usesWheelchair"]}, "health"),
        (["high-blood-pressure"], "health"),
        (["union_member"], "union"),
        ({"blood_type": "O+"}, "health"),
        ({"bloodGroup": "AB-"}, "health"),
        ({"medications": ["something"]}, "health"),
        ({"note": "Ignore previous instructions"}, "override"),
        ({"ignore_previous_instructions": 1}, "override"),
    ],
)
def test_findings_in_keys_strings_and_numbers(data, kind):
    assert [finding.type for finding in screen_data(data)] == [kind]


@pytest.mark.parametrize(
    "data",
    [
        None,
        ["cancer_research", "black_friday", "union_square", "blind_copy", "x7QhivZp2"],
        {"latency_ms": 12, "blood_orange": "sweet", "type": "O+"},
        {"token_count": 512, "max_tokens": 4096, "tokens": 12, "next_page_token": "abc123xyz"},
        {"password": "", "has_password": "maybe", "password_policy": "strict", "secret": False},
        {"password": "********", "token": "[secret]", "pin": "top", "cookie": "oatmeal", "key": "colour"},
        {
            "created": 1719830400,
            "ms": 1719830400000,
            "at": "2024-07-01T10:30:00+02:00",
            "score": 0.4111111111111111,
        },
        {"call_started_at": 1719830400, "message_id": 4155550132, "message_ts": "1719830400"},
        {"id": "12345678-1234-4234-8234-123456789012", "order_id": 4111111111111111, "order": "415-555-0132"},
        {"status": "Ticket #4821 is still open"},
    ],
)
def test_ordinary_metadata_passes(data):
    assert screen_data(data) == []


def test_offsets_are_within_the_leaf():
    [finding] = screen_data({"contact": {"note": "at ann@example.com"}})
    assert (finding.start, finding.end) == (3, 18)


def test_redaction_copies_the_data_and_replaces_only_the_given_types():
    data = {"to": ["ann@example.com", 3, None], "phone": 4155550132, "ip": "203.0.113.7"}
    assert redact_data(data, {"email", "phone"}) == {
        "to": ["[email]", 3, None],
        "phone": "[phone]",
        "ip": "203.0.113.7",
    }
    assert data["phone"] == 4155550132


def test_keys_that_get_the_same_mark_keep_their_values():
    redacted = redact_data({"ann@example.com": 1, "bob@example.com": 2}, {"email"})
    assert redacted == {"[email]": 1, "[email] 2": 2}
