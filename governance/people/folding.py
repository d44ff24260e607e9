"""Makes spellings that people take for the same compare as equal."""

import unicodedata

# Unicode does not take these apart, and people type the plain ones in their place.
_PLAIN = str.maketrans(dict(zip("øłđðħı’ʼ‐‑", "olddhi''--", strict=True)) | {"æ": "ae", "œ": "oe", "þ": "th"})


def fold(text: str) -> str:
    """Drop case, accents and invisible marks."""
    if text.isascii():
        return text.lower()
    decomposed = unicodedata.normalize("NFKD", text.casefold()).translate(_PLAIN)
    return "".join(each for each in decomposed if unicodedata.category(each) not in {"Mn", "Cf"})
