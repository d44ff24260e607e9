"""Screen one text."""

from memories.screening import identifiers, instructions, permissions, secrets, special_categories, temporary
from memories.screening.findings import Finding, in_order
from memories.screening.folding import Folded, fold


def screen(text: str) -> list[Finding]:
    """The findings of every family, in order of position."""
    folded = fold(text)
    return in_order([*find_anywhere(folded), *identifiers.find(folded), *temporary.find(folded)])


def find_anywhere(folded: Folded) -> list[Finding]:
    """The families that are read the same way in prose and in a field of JSON."""
    return [
        *secrets.find(folded),
        *special_categories.find(folded),
        *instructions.find(folded),
        *permissions.find(folded),
    ]


def find_secrets(text: str) -> list[Finding]:
    return secrets.find(fold(text))


def find_identifiers(text: str) -> list[Finding]:
    return identifiers.find(fold(text))
