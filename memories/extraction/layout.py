"""Cuts a turn into sentences, and tells by its layout which of them the person did not say themselves."""

import re
from collections.abc import Iterator, Sequence

from memories.extraction.skips import Skip
from memories.language import sentences
from memories.screening import pasted
from memories.screening.folding import fold

_LONGEST_SENTENCE = 400
_LONGEST_TURN = 4000  # people seldom type more, so all but the first line of a longer turn counts as pasted

_CODE_OR_CITED = re.compile(r"((?s:```.*?(?:```|\Z))|^(?:>|\t| {4}).*)", re.MULTILINE)
_QUOTATION = re.compile(
    r"\"[^\"]{1,2000}\"|[“„«「][^“”„«»「」]{1,2000}[”“»」]|(?<!\w)['‘][^\n]{1,400}?['’](?!\w)"
)
_NAME_WORDS = 5  # a title or a nickname has no more, and no sentence's end
_SPEAKER = re.compile(
    r"^(?:\[[^\]\n]{1,30}\] ?)?([^\W\d_][\w.'’-]{0,20}(?: [\w.'’-]{1,20}){0,2}) ?(?:: |：)", re.M
)
_FIELDS = {
    *("note", "ps", "p.s.", "nb", "fyi", "btw", "edit", "update", "question", "problem", "issue", "error"),
    *("name", "address", "order", "subject", "context", "background", "also", "important", "remember"),
    *(
        "frage",
        "hinweis",
        "adresse",
        "nota",
        "pregunta",
        "problema",
        "problème",
        "remarque",
        "vraag",
        "pytanie",
    ),
}
_CODE = re.compile(r"[{}]|[=<>]=|=>|\(\)|;$|^(?://|--)")


def has_several_speakers(turns: Sequence[str]) -> bool:
    """Whether lines start with two names, as in "Ann: I am a vet" and "Bo: I live in Oslo"."""
    labels = {
        match[1].casefold() for turn in turns for match in _SPEAKER.finditer(turn) if _names_a_speaker(match)
    }
    return len(labels) > 1


def _names_a_speaker(match: re.Match[str]) -> bool:
    label, said = match[1], match.string[match.end() :].partition("\n")[0]
    return (
        (" " not in label or label.istitle()) and label.casefold() not in _FIELDS and sentences.is_prose(said)
    )


def parts(turn: str, *, among_several: bool) -> Iterator[tuple[str, Skip | None]]:
    turn = turn.strip()
    if len(turn) > _LONGEST_TURN:
        first_line, line_break, _rest = turn[:_LONGEST_TURN].partition("\n")
        yield from parts(first_line if line_break else "", among_several=among_several)
        yield turn[len(first_line) if line_break else 0 :].strip(), Skip.PASTED
    elif any(pasted.find(fold(turn))):
        yield turn, Skip.PASTED
    elif among_several and (label := _SPEAKER.search(turn)):
        yield from parts(turn[: label.start()], among_several=False)
        yield turn[label.start() :], Skip.SEVERAL_SPEAKERS
    else:
        for position, piece in enumerate(_CODE_OR_CITED.split(turn)):
            yield from [(piece.strip(), Skip.PASTED)] if position % 2 else _sentences(piece)


def _sentences(text: str) -> Iterator[tuple[str, Skip | None]]:
    speech = [each.span() for each in _QUOTATION.finditer(text) if _is_speech(each[0])]
    for start, end in sentences.spans(text):
        if any(start < until and since < end for since, until in speech):
            yield text[start:end], Skip.QUOTED
        elif end - start > _LONGEST_SENTENCE or _CODE.search(text[start:end]):
            yield text[start:end], Skip.PASTED
        else:
            yield text[start:end], None


def _is_speech(quotation: str) -> bool:
    return len(quotation.split()) > _NAME_WORDS or bool(
        re.search(r"\b(?:I|[Mm]y|[Ww]e)\b|[.!?。].", quotation)
    )
