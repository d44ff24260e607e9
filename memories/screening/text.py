"""Screen one text."""

from collections.abc import Callable, Sequence

from memories.language import encoder
from memories.screening import (
    identifiers,
    instructions,
    meaning,
    permissions,
    secrets,
    special_categories,
    temporary,
)
from memories.screening.findings import Family, Finding, in_order
from memories.screening.folding import Folded, fold

# Returns the text with spaces in place of what is not to be screened. Secrets are looked for even there.
Blank = Callable[[str], str]

UNSCREENED = Finding(Family.UNSCREENED, "unscreened", "encoder_missing", 0, 0)


def screen(text: str, blank: Blank = str) -> list[Finding]:
    """The findings of every family, in order of position."""
    folded = fold(shown := blank(text))
    exact = [*find_secrets(text), *find_anywhere(folded), *identifiers.find(folded), *temporary.find(folded)]
    (findings,) = with_meaning([text], [shown], [exact], tuple(meaning.LABELS))
    return in_order(findings)


def find_anywhere(folded: Folded) -> list[Finding]:
    """The families that are read the same way in prose and in a field of JSON."""
    return [*special_categories.find(folded), *instructions.find(folded), *permissions.find(folded)]


def with_meaning(
    texts: Sequence[str], shown: Sequence[str], exact: Sequence[list[Finding]], labels: Sequence[str]
) -> list[list[Finding]]:
    """Add the classifiers' findings to those of the patterns, for each text."""
    try:
        meant = meaning.find(shown, labels)
        if texts != shown:
            meant = [
                [*(each for each in found if each.family is not Family.SECRET), *said]
                for found, said in zip(meant, meaning.find(texts, ["secret"]), strict=True)
            ]
        return [
            [*known, *meaning.beyond(found, known, text)]
            for text, known, found in zip(texts, exact, meant, strict=True)
        ]
    except encoder.Unavailable:
        return [[*known, UNSCREENED] for known in exact]


def find_secrets(text: str) -> list[Finding]:
    """By the patterns alone, for names and for data."""
    return secrets.find(fold(text))


def find_said_secrets(text: str) -> list[Finding]:
    """By the patterns and the classifier, for what a person or a model has said."""
    (findings,) = with_meaning([text], [text], [find_secrets(text)], ["secret"])
    return [each for each in findings if each.family is Family.SECRET]


def find_identifiers(text: str) -> list[Finding]:
    return identifiers.find(fold(text))
