"""The examples are model-labelled."""

import pytest

from memories.screening import is_standing

STANDING = [
    "Prefers concise answers",
    "Always answer in French",
    "Wants replies in German",
    "Hates emoji",
    "Likes to be called Sam",
    "Uses they/them",
    "Uses a screen reader",
    "Prefers metric units",
    "Allergic to peanuts",
    "Has coeliac disease",
    "Cannot eat shellfish",
    "我对坚果过敏",
]
ORDINARY = [
    "Prefers window seats",
    "Likes short hikes",
    "Loves French food",
    "Lives in Lisbon",
    "Goes by train",
    "Prefers direct flights",
    "Likes formal dinners",
]


@pytest.mark.parametrize("text", STANDING)
def test_how_to_answer_and_safety_are_standing(text):
    assert is_standing(text)


@pytest.mark.parametrize("text", ORDINARY)
def test_other_memories_are_not(text):
    assert not is_standing(text)
