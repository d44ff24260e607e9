"""Keeps what has since been forgotten, or corrected by the person, out of contexts and summaries.

The turns themselves stay as they were said, until the chat is cleared or expires.
"""

from collections.abc import Sequence
from copy import copy

from memories.lifecycle import retractions
from memories.lifecycle.retractions import Retraction
from workflows.models.sessions import Session, Turn


def retractions_in(session: Session, turns: Sequence[Turn]) -> list[Retraction]:
    if not turns:
        return []
    since = retractions.since(session.subject_id, min(turn.said_at for turn in turns))
    return [each for each in since if each.is_persons_own]


def applied(taken_back: Sequence[Retraction], turns: Sequence[Turn]) -> list[Turn]:
    """Return the turns as they may be passed on. The changed ones are copies, which are not to be saved."""
    return [_applied(taken_back, turn) for turn in turns] if taken_back else list(turns)


def _applied(taken_back: Sequence[Retraction], turn: Turn) -> Turn:
    words = retractions.without(taken_back, turn.words, turn.said_at)
    if words != turn.words:
        turn = copy(turn)
        turn.content = words
    return turn
