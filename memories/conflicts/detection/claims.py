"""A memory's text as a few statements."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import sha256

from memories.conflicts.detection.implications import consequences
from memories.conflicts.detection.statements import Statement, read_statement
from memories.conflicts.detection.subjects import VERBS, Subject, split_subject
from memories.conflicts.detection.wording import standardise
from memories.conflicts.detection.words import base, tokens

# Memories are short. These bound the work on one that is not, since statements are compared pair by pair.
_MOST_CHARACTERS = 2000
_MOST_STATEMENTS = 12
_MOST_WORDS = 40

_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\b[A-Z]\.)(?<!\b[DM][rs]\.)(?<!\.m\.)\s+|[;\n。]")
_STARTERS = "|".join(sorted(VERBS | {"i", "she", "he", "my", "her", "his", "we"}))
_CLAUSE_END = re.compile(rf" (?:, )?but | (?:, and|and|,) (?=(?:{_STARTERS}) \S)")
_LABELLED = re.compile(r"^([^\W\d][\w ]{0,30}): ")


@dataclass(frozen=True, repr=False)
class Claim:
    """The analysis of one text. It is as private as the text, so it has no repr that a log could show."""

    digest: bytes  # equal for texts that differ only in case, spacing and the final stop
    statements: tuple[Statement, ...]
    implied: tuple[Statement, ...]
    complete: bool  # whether the statements cover the whole text


def analyse(text: str) -> Claim:
    clauses = list(_clauses(text[:_MOST_CHARACTERS]))
    kept = [clause for clause in clauses[:_MOST_STATEMENTS] if clause[1].count(" ") < _MOST_WORDS]
    statements = tuple(read_statement(*clause) for clause in kept)
    implied = tuple(each for statement in statements for each in consequences(statement))
    plain = " ".join(text.casefold().split()).rstrip(".!。 ")
    return Claim(
        digest=sha256(plain.encode(errors="replace")).digest() if plain else b"",
        statements=statements,
        implied=implied[:_MOST_STATEMENTS],
        complete=len(text) <= _MOST_CHARACTERS and len(kept) == len(clauses) and "?" not in text,
    )


def _clauses(text: str) -> Iterator[tuple[Subject, str, frozenset[str]]]:
    previous = None
    for sentence in _SENTENCE_END.split(text):
        if sentence.endswith("?"):
            continue
        written = tokens(_LABELLED.sub(r"\1 is ", sentence))
        capitalised = frozenset(
            base(token) for token in written if not token.islower() and token[0].isalpha()
        )
        standard = " ".join(standardise([base(token) for token in written]))
        for clause in _CLAUSE_END.split(standard):
            subject, rest = split_subject(clause, capitalised)
            if previous and previous.personal and _carries_on(clause, rest):
                subject = previous
            if rest:
                previous = subject
                yield subject, rest, capitalised


def _carries_on(clause: str, rest: str) -> bool:
    """In "My sister is a vet. She lives in Porto", it is the sister who lives there."""
    return rest.partition(" ")[0] in VERBS and clause in (rest, f"she {rest}", f"he {rest}", f"they {rest}")
