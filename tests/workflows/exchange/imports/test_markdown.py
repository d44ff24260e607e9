import io
import json

import pytest

from workflows.exchange.imports.files import reading
from workflows.exchange.imports.files.formats import markdown, pasted
from workflows.exchange.imports.files.options import Format

NOTES = {
    "Never do these:\n- Book red-eye flights\n- Ring before 9": [
        "Never do these: Book red-eye flights",
        "Never do these: Ring before 9",
    ],
    "**Allergies:**\n\n* Peanuts\n\nLikes tea.": ["Allergies: Peanuts", "Likes tea."],
    "# My notes\n## Dislikes\n1. Olives\n## Preferences\n- Aisle seats": ["Dislikes: Olives", "Aisle seats"],
    "- Sister Ines\n  - Lives in Porto\n- Likes tea": ["Sister Ines: Lives in Porto", "Likes tea"],
    "• Sister Ines\n\t◦ Lives in Porto": ["Sister Ines: Lives in Porto"],
    "Allergies\n---\n- Peanuts": ["Allergies: Peanuts"],
    "Never do these\n- Book red-eye flights": ["Never do these: Book red-eye flights"],
    "Never run these:\n```\n- drop the database\n```": ["Never run these: drop the database"],
    "```\nrm -rf build\nnpm install\n```": [],
    "- [ ] Move to Leeds": ["[ ] Move to Leeds"],
    "- Allergies:\n- Peanuts": ["Allergies: Peanuts"],
    "Allergies:\nPeanuts\nShellfish": ["Allergies: Peanuts", "Allergies: Shellfish"],
    "She prefers trains to planes for any trip\nunder six hours.": [
        "She prefers trains to planes for any trip under six hours."
    ],
    "- Prefers trains when going to\n  Paris\n- Likes tea": [
        "Prefers trains when going to Paris",
        "Likes tea",
    ],
    "Likes tea\nLives in Leeds\n---\nplays chess\nhas a cat": [
        "Likes tea",
        "Lives in Leeds",
        "plays chess",
        "has a cat",
    ],
    "Likes tea.\n\n```sh\nrm -rf build\n```\n\nTo deploy:\n```\nmake deploy\n```": ["Likes tea."],
    "```\nLikes tea\nPlays chess\n```": ["Likes tea", "Plays chess"],
    "| Who | Town |\n|---|---|\n| Ines | Porto |": ["Who: Ines; Town: Porto"],
    "- [x] Likes tea\n<!-- a note -->": ["Likes tea"],
}


@pytest.mark.parametrize("notes", NOTES)
def test_a_note_keeps_what_gives_it_its_meaning(notes):
    assert [each.cells["text"] for each in pasted.records(notes.splitlines())] == NOTES[notes]


def test_a_long_file_is_read_in_parts_with_its_headings_and_line_numbers(monkeypatch):
    monkeypatch.setattr(markdown, "_LINES_AT_ONCE", 3)
    records = list(pasted.records(["## Dislikes", *(f"- Thing {number}" for number in range(2, 12))]))
    assert [(each.number, each.cells["text"]) for each in records] == [
        (number, f"Dislikes: Thing {number}") for number in range(2, 12)
    ]


def test_a_pasted_allergy_is_offered_with_its_lead_in(acme):
    assert (
        "Allergies: Peanuts"
        in acme.portal().post("/portal/memories/bring", {"text": "Allergies:\n- Peanuts"}).text
    )


def test_the_mcp_servers_graph_names_whom_each_observation_is_about():
    graph = [
        {"type": "entity", "name": "default_user", "entityType": "person", "observations": ["Likes tea"]},
        {
            "type": "entity",
            "name": "Ines_Example",
            "entityType": "person",
            "observations": ["Lives in Porto"],
        },
        {"type": "relation", "from": "Ines_Example", "to": "default_user", "relationType": "is_sister_of"},
    ]
    read = reading.read(io.BytesIO("\n".join(map(json.dumps, graph)).encode()))
    assert (read.format, [each.cells["text"] for each in read.records]) == (
        Format.MCP,
        ["Likes tea", "Ines Example: Lives in Porto", "Ines Example is sister of User"],
    )
