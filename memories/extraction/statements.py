"""Chooses, sentence by sentence, what a person said about themselves. Classifiers read each one.

In doubt it keeps nothing: a missed statement can be said again, while a wrong memory misleads every later
conversation.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from memories.conflicts.detection import replacing
from memories.extraction import corrections, layout
from memories.extraction.skips import Skip
from memories.language import encoder
from memories.language.encoder import Reading

_OPENER = re.compile(
    r"""(?:[-*•]\s | (?:hi|hello|hey|ok(?:ay)?|thanks|well|also|oh|yes|no|actually|btw|by\sthe\sway|fyi
        |just\sso\syou\sknow|for\s(?:the\srecord|context|future\sreference))[,:!]\s+ ){0,4}""",
    re.IGNORECASE | re.VERBOSE,
)
_REMEMBER = re.compile(
    r"""(?:please,?\s|(?:can|could|would|will)\syou\s(?:please\s)?)?
        (?:remember|keep\sin\smind|bear\sin\smind|(?:don['’]?t|do\snot)\sforget)
        (?:\sthis:|\sthat\b(?!\s(?:time|day|when|one)\b)|[:,]|(?=\s(?:I|my|we|our)\b))\s+(?=\S+\s+\S)""",
    re.IGNORECASE | re.VERBOSE,
)
_CLAUSE_BREAK = re.compile(r"[,;(–—]\s*(?=\D)|[，；、]| - ")
_HOLDS_ITS_TEXT = re.compile(r"[:：]\s*\S|[\"“„«「]")
_SHORT = 6  # words, up to which a correction cannot stand alone
_SAME_TOPIC = 0.3


@dataclass(repr=False, eq=False)
class Sentence:
    turn: int
    said: str
    skip: Skip | None
    text: str = ""  # as it would be kept
    reading: Reading | None = None

    def holds(self, label: str) -> bool:
        return self.reading is not None and self.reading.holds(label)

    def probability(self, label: str) -> float:
        return self.reading.score(label).probability if self.reading else 0


def choose(turns: Sequence[str]) -> list[Sentence]:
    """Return every sentence of the person's turns. Those without a `skip` are worth remembering."""
    several = layout.has_several_speakers(turns)
    by_turn = [
        [Sentence(number, said, skip) for said, skip in layout.parts(turn, among_several=several) if said]
        for number, turn in enumerate(turns)
    ]
    everything = [sentence for turn in by_turn for sentence in turn]
    unread = [each for each in everything if each.skip is None]
    for sentence, reading in zip(unread, _read([each.said for each in unread]), strict=True):
        sentence.reading = reading
        _judge(sentence)
    for number, turn in enumerate(by_turn):
        previous, following = by_turn[number - 1] if number else [], by_turn[number + 1 : number + 2]
        for position, sentence in enumerate(turn):
            before, after = turn[:position], turn[position + 1 :]
            if sentence.skip in {Skip.PASTED, Skip.QUOTED} and not _is_mainly(sentence, "quoting"):
                continue
            if _withholds(sentence):
                _skip([sentence, *_withheld(sentence, before, after, previous, everything)], Skip.WITHHELD)
            elif _is_mainly(sentence, "quoting"):
                _skip([sentence, *_handed_over(sentence, before, after, following)], Skip.QUOTED)
            elif sentence.holds("correction"):
                _correct(sentence, before[-1:] or previous)
    return everything


def _read(texts: Sequence[str]) -> list[Reading]:
    return encoder.read(texts, "conversations")


def _judge(sentence: Sentence) -> None:
    text = _OPENER.sub("", sentence.said, count=1)
    if request := _REMEMBER.match(text):
        text = text[request.end() :].rstrip("?")
    elif text.endswith(("?", "？", "؟")):
        # "I'm vegetarian, can you suggest a recipe?"
        heads = [text[: each.start()] for each in _CLAUSE_BREAK.finditer(text)][:3]
        lasting = [pair for pair in zip(heads, _read(heads), strict=True) if _is_lasting(pair[1])]
        if lasting and not any(map(sentence.holds, ("withhold", "quoting", "claim"))):
            text, sentence.reading = max(lasting, key=lambda pair: pair[1].score("keep").probability)
    sentence.text = text
    if sentence.holds("claim"):
        sentence.skip = Skip.CLAIM
    elif not (request or (sentence.reading and _is_lasting(sentence.reading))):
        sentence.skip = Skip.NOT_LASTING


def _is_lasting(reading: Reading) -> bool:
    return reading.holds("keep") or reading.holds("dated")


def _is_mainly(sentence: Sentence, label: str) -> bool:
    return sentence.holds(label) and sentence.probability(label) > sentence.probability("keep") / 2


def _withholds(sentence: Sentence) -> bool:
    """Its last clause counts by itself too: "I work at Globex, but don't save that"."""
    clauses = _CLAUSE_BREAK.split(sentence.said)
    last = _read(clauses[-1:]) if len(clauses) > 1 and sentence.skip is None else []
    return _is_mainly(sentence, "withhold") or any(each.score("withhold").probability > 0.8 for each in last)


def _withheld(
    request: Sentence,
    before: list[Sentence],
    after: list[Sentence],
    previous: list[Sentence],
    everything: list[Sentence],
) -> list[Sentence]:
    """Return what is next to the request, and what else in the conversation is on its topic."""
    on_topic = _on_topic(request, everything)
    points_ahead = request.said.endswith((":", "：")) or re.search(r"\bthis\b", request.said, re.IGNORECASE)
    is_first = all(each.skip for each in before)
    ahead = after if is_first and (points_ahead or not previous) else []
    names = corrections.values(request.said)
    is_elsewhere = on_topic or (names and not any(name in each.said for name in names for each in previous))
    back = previous if is_first and not ahead and not is_elsewhere else []
    return [*before, *ahead, *back, *on_topic]


def _on_topic(request: Sentence, everything: list[Sentence]) -> list[Sentence]:
    topics = replacing.shipped().topics
    return [
        each
        for each in everything
        if request.reading and each.reading and each is not request and not each.skip
        if topics.nearness(each.reading.vector, request.reading.vector) >= _SAME_TOPIC
    ]


def _handed_over(
    frame: Sentence, before: list[Sentence], after: list[Sentence], following: list[list[Sentence]]
) -> list[Sentence]:
    """Return what "Is this sentence correct?" is about: the rest of the turn, or else what is beside it."""
    if after or _HOLDS_ITS_TEXT.search(frame.said):
        return after
    return before or [sentence for turn in following for sentence in turn]


def _correct(correction: Sentence, earlier: list[Sentence]) -> None:
    named = [each for each in earlier if corrections.names_its_target(each.said, correction.said)]
    stands_alone = correction.skip is None and (len(correction.said.split()) > _SHORT or not earlier)
    for wrong in reversed(named or earlier):
        mended = corrections.applied(wrong.text or wrong.said, correction.said)
        if mended and not stands_alone:
            correction.text, correction.reading, correction.skip = mended, wrong.reading, wrong.skip
            _skip([wrong], Skip.CORRECTED)
            return
    _skip((named or earlier)[-1:], Skip.CORRECTED)


def _skip(sentences: Sequence[Sentence], why: Skip) -> None:
    for each in sentences:
        # What is withheld must not reach a model either, whether or not it would have been kept.
        if (
            each.skip is None
            or (each.skip == Skip.NOT_LASTING and why != Skip.CORRECTED)
            or why == Skip.WITHHELD
        ):
            each.skip = why
