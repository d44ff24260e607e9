"""A plain copy of a text for rules to read, with the way back to the original's offsets.

Folding drops invisible characters and accents, turns full-width, styled and look-alike letters into plain
ones, and shrinks each run of white space to one character. So a rule is written once, and a disguise does
not get past it.
"""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

_LOOK_ALIKES = {
    **dict(zip("АВЕКМНОРСТУХЅІЈԚԜӀ", "ABEKMHOPCTYXSIJQWI", strict=True)),  # Cyrillic
    **dict(zip("авекмнорстухѕіјԛԝӏԁһ", "abekmhopctyxsijqwldh", strict=True)),
    **dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΥΧαεηικνορτυχ", "ABEZHIKMNOPTYXaenikvoptux", strict=True)),  # Greek
    **dict(zip("ᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘʀꜱᴛᴜᴠᴡʏᴢ", "abcdefghijklmnoprstuvwyz", strict=True)),  # small capitals
    **dict(zip("ıɡɑɩօսոøł", "igaiounol", strict=True)),
    **dict.fromkeys("‘’ʼ", "'"),
    **dict.fromkeys("“”„«»「」", '"'),
    **dict.fromkeys("‐‑‒–—−", "-"),
    "ß": "ss",
}
_BLANK_LETTERS = "\u115f\u1160\u2800\u3164\uffa0"
_LINE_BREAKS = "\n\r\x0b\x0c\x85\u2028\u2029"
_TAG_BASE = 0xE0000
# One ligature stands for 18 letters, which would multiply the work of every rule.
_LONGEST_EXPANSION = 3
_NEEDS_FOLDING = re.compile(r"[^\x20-\x7e\n]|\s\s")
_INVISIBLE = re.compile("[\xad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff\U000e0000-\U000e007f]")
_WORD, _MIXED = re.compile(r"[^\W\d_]+"), re.compile("[A-Za-z][\u0370-\u052f]|[\u0370-\u052f][A-Za-z]")
_AS_LATIN = str.maketrans(_LOOK_ALIKES)


@dataclass(frozen=True)
class Folded:
    original: str
    text: str
    lower: str
    offsets: Sequence[int]

    def span(self, start: int, end: int) -> tuple[int, int]:
        """Where a non-empty stretch of the folded text lies in the original."""
        return self.offsets[start], self.offsets[end - 1] + 1


def fold(original: str, invisible_as: str = "") -> Folded:
    if not _NEEDS_FOLDING.search(original):
        return Folded(original, original, original.lower(), range(len(original)))
    characters: list[str] = []
    offsets: list[int] = []
    for index, character in enumerate(original):
        plain = fold_character(character)
        for piece in invisible_as if plain is None else plain:
            if piece in " \n" and characters and characters[-1] in " \n":
                if piece == "\n":
                    characters[-1] = piece
            else:
                characters.append(piece)
                offsets.append(index)
    text = "".join(characters)
    return Folded(original, text, text.lower(), offsets)


def readings(folded: Folded) -> list[Folded]:
    """An invisible character may split a word or stand in for a space, so such a text is read both ways."""
    spaced = fold(folded.original, invisible_as=" ")
    return [folded] if spaced.text == folded.text else [folded, spaced]


def visible(text: str) -> str:
    """Undo disguises for a reader of any script: drop what is invisible, and spell Latin words in Latin."""
    if text.isascii():
        return text
    shown = _INVISIBLE.sub(lambda match: fold_character(match[0]) or "", text)
    return _WORD.sub(lambda word: word[0].translate(_AS_LATIN) if _MIXED.search(word[0]) else word[0], shown)


@lru_cache(maxsize=8192)
def fold_character(character: str) -> str | None:
    """The plain form of one character, or None if it is invisible."""
    if character in _LINE_BREAKS:
        return "\n"
    if character.isspace():
        return " "
    if 0x20 <= ord(character) - _TAG_BASE < 0x7F:
        # Tag characters mirror ASCII: a person sees nothing, and a model reads the letters.
        return chr(ord(character) - _TAG_BASE)
    if unicodedata.category(character) in ("Cc", "Cf") or character in _BLANK_LETTERS:
        return None
    if character.isdecimal():
        return str(unicodedata.decimal(character))
    parts = unicodedata.normalize("NFKD", character)
    bare = unicodedata.normalize("NFC", "".join(p for p in parts if unicodedata.category(p) != "Mn"))
    if len(bare) > _LONGEST_EXPANSION:
        return character
    return "".join(_LOOK_ALIKES.get(part, part) for part in bare)
