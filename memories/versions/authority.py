"""Whose word counts for more."""

from datetime import datetime
from typing import NamedTuple

from governance.vocabulary import Source

FIRST_HAND = frozenset({Source.PORTAL, Source.REQUEST})  # no agent stands between us and the person
PERSON = frozenset({*FIRST_HAND, Source.USER_SETTING, Source.USER_STATEMENT})
UNTRUSTED = frozenset({Source.TOOL_OUTPUT, Source.DOCUMENT})


class _Trust(NamedTuple):
    rank: int
    confidence: float


_TRUST: dict[str, _Trust] = {
    **dict.fromkeys(PERSON, _Trust(5, 1.0)),
    Source.STAFF: _Trust(4, 1.0),
    Source.TRUSTED_SYSTEM: _Trust(4, 0.95),
    Source.IMPORT: _Trust(3, 0.8),
    Source.MODEL_INFERENCE: _Trust(2, 0.6),
    Source.TOOL_OUTPUT: _Trust(1, 0.5),
    Source.DOCUMENT: _Trust(1, 0.5),
}


def rank(source: str) -> int:
    return _TRUST[source].rank


def usual_confidence(source: str) -> float:
    return _TRUST[source].confidence


def precedence(source: str, observed_at: datetime) -> tuple[int, datetime]:
    """The higher rank wins; within a rank, what was true later."""
    return rank(source), observed_at
