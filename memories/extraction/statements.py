"""Chooses, sentence by sentence, what a person said about themselves. Classifiers read each one.

In doubt it keeps nothing: a missed statement can be said again, while a wrong memory misleads every later
conversation.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from memories.conflicts.detection import replacing
from memories.extraction import corrections, layout
from memories.extraction.skips import Skip
from memories.language import encoder
from memories.language.encoder import Reading
from memories.language.features import Floats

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
_REACH = 40  # sentences, back to which a correction can name what it corrects
_MARK = "[secret]"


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


class _Topics:
    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self._kept = [each for each in sentences if each.reading and not each.skip]
        self._projected = self._project(self._kept)

    def near(self, request: Sentence) -> list[Sentence]:
        nearness = self._projected @ self._project([request])[0] if self._kept and request.reading else ()
        return [
            each
            for each, near in zip(self._kept, nearness, strict=False)
            if near >= _SAME_TOPIC and each is not request
        ]

    @staticmethod
    def _project(sentences: Sequence[Sentence]) -> Floats:
        vectors = np.array([each.reading.vector for each in sentences if each.reading])
        return replacing.shipped().topics.project(vectors) if len(vectors) else vectors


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
    for turn in by_turn:
        turn[:] = [part for sentence in turn for part in _apart_from_its_correction(sentence)]
    everything = [sentence for turn in by_turn for sentence in turn]
    if any(each.holds("everything") and _withholds(each) for each in everything):
        _skip(everything, Skip.WITHHELD)
        return everything
    topics = _Topics(everything)
    for number, turn in enumerate(by_turn):
        previous, following = by_turn[number - 1] if number else [], by_turn[number + 1 : number + 2]
        for position, sentence in enumerate(turn):
            before, after = turn[:position], turn[position + 1 :]
            if sentence.skip in {Skip.PASTED, Skip.QUOTED} and not _is_mainly(sentence, "quoting"):
                continue
            if _withholds(sentence):
                _skip([sentence, *_withheld(sentence, before, after, previous, topics)], Skip.WITHHELD)
            elif _MARK in sentence.said:
                continue
            elif _is_mainly(sentence, "quoting"):
                _skip([sentence, *_handed_over(sentence, before, after, following)], Skip.QUOTED)
            elif sentence.probability("correction") > 0.5:
                so_far = everything[max(everything.index(sentence) - _REACH, 0) : everything.index(sentence)]
                _correct(sentence, before[-1:] or previous, so_far)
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


def _apart_from_its_correction(sentence: Sentence) -> list[Sentence]:
    """Make two of "I live in Rome, sorry, I mean Milan"."""
    cut = (
        _CLAUSE_BREAK.search(sentence.said) if sentence.skip is None or sentence.holds("correction") else None
    )
    if cut is None or sentence.reading is None or not corrections.values(sentence.said[: cut.start()]):
        return [sentence]
    parts = [
        Sentence(sentence.turn, said, None)
        for said in (sentence.said[: cut.start()], sentence.said[cut.end() :])
    ]
    for part, reading in zip(parts, _read([each.said for each in parts]), strict=True):
        part.reading = reading
        _judge(part)
    is_two = parts[0].skip is None and parts[1].probability("correction") > 0.9
    return parts if is_two else [sentence]


def _is_lasting(reading: Reading) -> bool:
    return reading.holds("keep") or reading.holds("dated")


def _is_mainly(sentence: Sentence, label: str) -> bool:
    return sentence.holds(label) and sentence.probability(label) > sentence.probability("keep") / 2


def _withholds(sentence: Sentence) -> bool:
    """Its last clause counts by itself too: "I work at Globex, but don't save that"."""
    if _MARK in sentence.said:
        return False  # our own mark reads like a wish for secrecy
    clauses = _CLAUSE_BREAK.split(sentence.said)
    last = _read(clauses[-1:]) if len(clauses) > 1 and sentence.skip is None else []
    return _is_mainly(sentence, "withhold") or any(each.score("withhold").probability > 0.8 for each in last)


def _withheld(
    request: Sentence,
    before: list[Sentence],
    after: list[Sentence],
    previous: list[Sentence],
    topics: _Topics,
) -> list[Sentence]:
    """Return what is next to the request, and what else in the conversation is on its topic."""
    on_topic = topics.near(request)
    points_ahead = request.said.endswith((":", "：")) or re.search(r"\bthis\b", request.said, re.IGNORECASE)
    is_first = all(each.skip for each in before)
    ahead = after if is_first and (points_ahead or not previous) else []
    names = corrections.values(request.said)
    is_elsewhere = on_topic or (names and not any(name in each.said for name in names for each in previous))
    back = previous if is_first and not ahead and not is_elsewhere else []
    return [*before, *ahead, *back, *on_topic]


def _handed_over(
    frame: Sentence, before: list[Sentence], after: list[Sentence], following: list[list[Sentence]]
) -> list[Sentence]:
    """Return what "Is this sentence correct?" is about: the rest of the turn, or else what is beside it."""
    if after or _HOLDS_ITS_TEXT.search(frame.said):
        return after
    return before or [sentence for turn in following for sentence in turn]


def _correct(correction: Sentence, earlier: list[Sentence], so_far: list[Sentence]) -> None:
    named = [each for each in so_far if corrections.names_its_target(each.said, correction.said)]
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
