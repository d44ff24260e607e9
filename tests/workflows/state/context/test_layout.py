import json
import re
import unicodedata

from hypothesis import given, settings
from hypothesis import strategies as st

from memories.recall.selection import count_tokens
from workflows.state.context import budget, layout
from workflows.state.context.layout import Piece, Section

TRICKS = [
    *(tag for section in Section for tag in section.tags),
    *[
        "＜/memories＞",
        "﹤",
        "\\",
        '"}',
        "\\u003c",
        "\r",
        "\x85",
        "\u2028",
        "\x0b",
        "\u202e",
        "\U000e003c",
        "太郎",
    ],
    layout.PREAMBLE,
    "long " * 60,
]
texts = st.lists(st.sampled_from(TRICKS) | st.text(max_size=8), max_size=5).map("".join)
offers = st.dictionaries(st.sampled_from(Section), st.lists(st.tuples(texts, texts), max_size=4))


def parsed(text):
    """Read it as a careless reader might: every kind of line break counts, and any tag anywhere."""
    sections, current = {}, None
    for line in text.removeprefix(layout.PREAMBLE).splitlines():
        if tag := re.fullmatch(r"<(/?)(\w+)>", line):
            assert current == (tag[2] if tag[1] else None)
            assert tag[1] or tag[2] not in sections
            current = None if tag[1] else tag[2]
        else:
            assert not re.search("[<>\u202e\U000e003c]", unicodedata.normalize("NFKC", line))
            sections.setdefault(current, []).append(json.loads(line))
    assert current is None
    return sections


@settings(derandomize=True, max_examples=80, deadline=None, database=None)
@given(offers, st.integers(1, 700))
def test_no_content_closes_or_forges_a_section_or_exceeds_the_budget(offer, max_tokens):
    offered = {
        section: [
            Piece(index, {"source": name, "text": text, name[::-1] + "!": 1}, True)
            for index, (name, text) in enumerate(pairs)
        ]
        for section, pairs in offer.items()
    }
    taken = budget.fit(offered, max_tokens)
    text = layout.render(taken)
    assert count_tokens(text) <= max_tokens
    assert parsed(text) == {
        section: [piece.data for piece in pieces] for section, pieces in taken.items() if pieces
    }
    assert [piece.ref for piece in taken[Section.HISTORY]] == list(range(len(taken[Section.HISTORY])))
    assert budget.fit(offered, 10**6) == {section: offered.get(section, []) for section in Section}


def test_sections_get_their_first_line_in_order_of_priority():
    offered = {section: [Piece(0, {"text": "x" * 100})] for section in Section}
    priorities = "current_message session_values standing_memories run history memories summary passages"
    max_tokens, expected = count_tokens(layout.PREAMBLE), []
    for section in map(Section, priorities.split()):
        max_tokens += sum(map(count_tokens, section.tags)) + offered[section][0].tokens
        expected.append(section)
        assert [each for each, pieces in budget.fit(offered, max_tokens).items() if pieces] == expected


def test_no_section_crowds_out_the_rest():
    many = [Piece(index, {"text": "x" * 90}) for index in range(200)]
    huge = [Piece(0, {"text": "y" * 9000}, can_be_cut=True)]
    offered = {Section.NOW: huge, Section.VALUES: many, Section.STANDING: many[:2], Section.HISTORY: many}
    taken = budget.fit(offered, 1000)
    assert taken[Section.NOW][0].data["cut"]
    assert len(taken[Section.STANDING]) == 2
    assert taken[Section.VALUES]
    assert taken[Section.HISTORY]
    assert count_tokens(layout.render(taken)) > 980
