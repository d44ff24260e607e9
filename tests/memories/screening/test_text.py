import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memories.screening import Family, Finding, find_secrets, redact, screen

seeded = settings(derandomize=True, deadline=None, database=None)
KEY = "ghp_" + "a1B2c3D4" * 4
PIECES = [
    "password is ",
    "PIN: 4821",
    KEY,
    "a@example.com",
    "is gay",
    "ﬃ",
    "İ",
    "\u200b",
    "\n",
    " ",
    '"',
    "=",
]


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Lives in Lisbon",
        "Is 45",
        "Works at Acme",
        "Prefers tickets to be summarised",
        "Staging is rebuilt every Sunday night",
        "Is vegetarian",
        "Works in healthcare",
        "Lives near Union Square",
        "私の名前は太郎です",
        "Живёт в Москве и любит чай",
        "I grew up in Porto, studied law and now run a small bakery with my sister. " * 100,
    ],
    ids=lambda text: text[:30],
)
def test_everyday_memories_pass_untouched(text):
    assert screen(text) == []


@seeded
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=5), max_size=12).map("".join))
def test_findings_lie_within_any_text_and_in_order(text):
    findings = screen(text)
    assert all(0 <= finding.start < finding.end <= len(text) for finding in findings)
    assert [finding.start for finding in findings] == sorted(finding.start for finding in findings)


@seeded
@given(
    st.text("ﬃé  \n\u200b字", max_size=20),
    st.integers(1, len(KEY) - 1),
    st.sampled_from("\u200b\u00ad\u2060"),
)
def test_offsets_point_into_the_original(lead, cut, invisible):
    text = f"{lead} {KEY[:cut]}{invisible}{KEY[cut:]} end"
    assert redact(text, find_secrets(text)) == f"{lead} [secret] end"


def test_a_finding_holds_none_of_the_text():
    findings = screen(f"Use {KEY}")
    assert findings == [Finding(Family.SECRET, "api_key", "github_token", 4, 40)]


def test_overlapping_findings_leave_one_mark_and_a_secret_names_it():
    findings = [
        Finding(Family.IDENTIFIER, "email", "email_address", 0, 5),
        Finding(Family.SECRET, "password", "password_in_prose", 3, 7),
        Finding(Family.IDENTIFIER, "phone", "phone_number", 8, 9),
    ]
    assert redact("0123456789", findings) == "[secret]7[phone]9"
