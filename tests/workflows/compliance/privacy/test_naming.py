import pytest

from governance.people.folding import fold
from memories.content import Content
from workflows.compliance.privacy import naming
from workflows.compliance.privacy.mentions import BLACKED_OUT, black_out


@pytest.mark.parametrize(
    ("name", "text", "mentioned"),
    [
        ("lena.sample", "Shares a desk with Lena Sample.", True),
        ("Zoë", "ZOE’s birthday is in May", True),
        ("zoe", "Ask Zoe\u0308", True),
        ("ann", "Is planning the annual review", False),
        ("u-1", "Has u-1 as a colleague", False),
        ("user-12", "Works with user-123", False),
        ("太郎", "上司は太郎です", True),
        ("山田 太郎", "上司は山田太郎です", True),
        ("山田太郎", "上司は山田　太郎です", True),
        ("Lena Sample", "Follows @LenaSample", True),
        ("Sean O'Brien", "Sits with Seán O’Brien", True),
        ("alice", "上司はAliceです", True),
        ("a+b(c)@example.com", "Write to a+b(c)@example.com", True),
    ],
)
def test_what_counts_as_a_mention(name, text, mentioned):
    pattern = naming.matcher([name])
    assert bool(pattern and pattern.search(fold(text))) == mentioned


def test_names_are_learned_from_an_address_and_from_what_the_person_said():
    assert naming.names_in_id("lena.sample@example.com") == ["lena.sample@example.com", "lena.sample"]
    assert naming.names_in_id("info@example.com") == ["info@example.com"]
    for given in "lena.sample+shop@example.com", "Lena <Lena.Sample@example.com>":
        assert naming.names_in_id(given) == [given, "lena.sample@example.com", "lena.sample"]
    said = [
        Content("My name is Alice Liddell and I like tea"),
        Content("Prefers to be called Ali"),
        Content("Set in the profile", key="profile.display_name", value="Queenie"),
        Content("Her dog’s name is Rex", key="dog_name", value="Rex"),
    ]
    assert list(naming.names_in_memories(said)) == ["Alice Liddell", "Ali", "Queenie"]


def test_overlapping_passages_are_blacked_out_as_one():
    assert black_out("Bob Brown owes Alice", [(4, 9), (0, 6), (1, 2)]) == f"{BLACKED_OUT} owes Alice"
