"""A summary that needs no model: the sentences that seem to matter most, word for word and in order."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from memories.language.keywords import terms
from workflows.models.sessions import Turn

MAX_CHARACTERS = 1500
_LONGEST_SENTENCE = 240
_SENTENCES_PER_TURN = 12
_FIRST_READ, _LATEST_READ = 20, 200

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n+")
_DECISION = re.compile(
    r"\b(?:approv|agree|confirm|decid|reject|declin|refus|cancel|go ahead|must|never|don[’']t|do not|instead"
    r"|actually|deadline)",
    re.IGNORECASE,
)
_QUOTED = re.compile(r"^\[(\d{1,9})\] ", re.MULTILINE)
_FIGURE = re.compile(r"\d")
_WEIGHTS = {Turn.Role.USER.value: 1.0, Turn.Role.ASSISTANT.value: 0.6, Turn.Role.TOOL.value: 0.3}


@dataclass(frozen=True, repr=False)
class _Sentence:
    line: str
    weight: float
    terms: frozenset[str]

    def worth(self, said: set[str]) -> float:
        """What it would add to a summary that has these terms already."""
        fresh = len(self.terms - said)
        return self.weight * min(fresh, 6) * fresh / len(self.terms)


def extract(turns: Sequence[Turn], earlier: str = "") -> str:
    """Of a long session, only the start, the end and the turns that an earlier summary quotes are read."""
    quoted = {int(position) for position in _QUOTED.findall(earlier)}
    middle = [turn for turn in turns[_FIRST_READ:-_LATEST_READ] if turn.position in quoted]
    turns = [*turns[:_FIRST_READ], *middle, *turns[_FIRST_READ:][-_LATEST_READ:]]
    sentences = [sentence for turn in turns for sentence in _sentences(turn, first=turn is turns[0])]
    chosen: set[_Sentence] = set()
    said: set[str] = set()
    room = MAX_CHARACTERS
    # Of two that are worth the same, the later one is the more likely to be still true.
    candidates = sentences[::-1]
    while candidates := [each for each in candidates if len(each.line) < room and each.terms - said]:
        best = max(candidates, key=lambda each: each.worth(said))
        chosen.add(best)
        said |= best.terms
        room -= len(best.line) + 1
    return "\n".join(dict.fromkeys(each.line for each in sentences if each in chosen))


def _sentences(turn: Turn, *, first: bool) -> Iterator[_Sentence]:
    if turn.role not in _WEIGHTS:
        return
    for text in filter(None, _SENTENCE_END.split(turn.content)[:_SENTENCES_PER_TURN]):
        shown = text if len(text) <= _LONGEST_SENTENCE else f"{text[:_LONGEST_SENTENCE]}…"
        # The opening turn tends to say what the conversation is for.
        emphasis = 1 + first + 3 * bool(_DECISION.search(shown)) + 0.5 * bool(_FIGURE.search(shown))
        yield _Sentence(
            f"[{turn.position}] {turn.role}: {shown.strip()}",
            _WEIGHTS[turn.role] * emphasis,
            frozenset(terms(shown, query=True)),
        )
