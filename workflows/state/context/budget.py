"""Shares a token budget among the sections of a context.

In a first round each section, in order of priority, takes up to its share, so that no one of them can crowd
out the rest. In a second, in the same order, they take what is left.
"""

from bisect import bisect_right
from collections.abc import Mapping, Sequence

from memories.recall.selection import count_tokens
from workflows.state.context.layout import PREAMBLE, Piece, Section

SHARES = {
    Section.NOW: 1 / 3,
    Section.VALUES: 1 / 4,
    Section.STANDING: 1,
    Section.RUN: 1 / 4,
    Section.HISTORY: 1 / 3,
    Section.MEMORIES: 1 / 3,
    Section.SUMMARY: 1 / 4,
    Section.PASSAGES: 1 / 3,
}
_LEAST_SHARE = 64  # tokens: a share that holds no one line would turn the priorities round
_SHORTEST_CUT = 40  # characters


def fit(offered: Mapping[Section, Sequence[Piece]], max_tokens: int) -> dict[Section, list[Piece]]:
    """Return what fits. Each section offers its pieces most wanted first; they keep that order."""
    taken: dict[Section, dict[int, Piece]] = {section: {} for section in SHARES}
    room = max_tokens - count_tokens(PREAMBLE)
    for is_first_round in (True, False):
        for section, share in SHARES.items():
            limit = min(room, max(int(max_tokens * share), _LEAST_SHARE)) if is_first_round else room
            room -= _take(section, offered.get(section, ()), taken[section], limit)
    return {section: [pieces[index] for index in sorted(pieces)] for section, pieces in taken.items()}


def _take(section: Section, pieces: Sequence[Piece], taken: dict[int, Piece], limit: int) -> int:
    """Add to what the section has taken, and return what that cost."""
    spent = 0
    for index, piece in enumerate(pieces):
        frame = 0 if taken else sum(map(count_tokens, section.tags))
        paid = taken[index].tokens if index in taken else 0
        room = limit - spent - frame + paid
        # Only a section's most wanted piece is cut: any other is better left out than left half said.
        fitting = piece if piece.tokens <= room else _cut(piece, room) if index == 0 else None
        if fitting:
            taken[index] = fitting
            spent += frame + fitting.tokens - paid
        if fitting is not piece and section == Section.HISTORY:
            break  # a conversation with a hole in it misleads
    return spent


def _cut(piece: Piece, room: int) -> Piece | None:
    if not piece.can_be_cut:
        return None
    lengths = range(_SHORTEST_CUT, len(piece.data["text"]))
    fitting = bisect_right(lengths, room, key=lambda length: piece.cut_to(length).tokens)
    return piece.cut_to(lengths[fitting - 1]) if fitting else None
