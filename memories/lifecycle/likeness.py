"""Recognises something that is said again in other words, so that a person's decision about it still holds.

Meaning comes from the embeddings. What they cannot tell apart, such as two cities in the same sentence, is
settled by names and numbers, which look alike in every language.
"""

import json
import re
import zlib
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self
from uuid import UUID

import numpy as np

from governance.vault import keys
from governance.vault.cipher import key_id_of
from memories.conflicts.detection import Claim, Relation, analyse, compare
from memories.content import Content
from memories.language import embedding, keywords
from memories.language.embedding import Embedded
from memories.models import Version
from memories.search.space import unit

# Cosines.
_NEARLY_IDENTICAL, _CLOSE, _RELATED = 0.93, 0.8, 0.65
_MOST_TERMS = 0.75  # the share of terms that two texts have in common, where there is no cosine
_WORD = re.compile(r"\w+")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n+")
_PLACE = b"fingerprint"


@dataclass(frozen=True, repr=False)
class Wording:
    """A text as it is compared. Without `text` it is a fingerprint, which recognises words and holds none."""

    text: str
    checksum: int
    terms: tuple[int, ...] = ()
    names: frozenset[int] = frozenset()
    numbers: frozenset[int] = frozenset()
    embedded: Embedded | None = field(default=None, compare=False)
    was_denial: bool = False  # of a fingerprint

    @classmethod
    def of(cls, text: str, embedded: Embedded | None = None) -> Self:
        words = [_WORD.findall(sentence) for sentence in _SENTENCE_END.split(text)]
        capitalised = (word for each in words for word in each[1:] if word[0].isupper() and len(word) > 1)
        return cls(
            text,
            _checksum(Content(text).plain_text()),
            _codes(text),
            frozenset(_codes(" ".join(capitalised))),
            frozenset(_code(number) for number in re.findall(r"\d+", keywords.fold(text))),
            embedded if embedded and embedding.reads(text, embedded.model) else None,
        )

    @classmethod
    def of_version(cls, version: Version) -> Self:
        return cls.of(version.content.text, version.embedded)

    @classmethod
    def of_whole(cls, content: Content) -> Self:
        """Matches only the very same content, field for field."""
        return cls("", _checksum(content.as_json()))

    def with_meaning(self) -> Self:
        return replace(self, embedded=embedding.embed(self.text)) if embedding.reads(self.text) else self

    @cached_property
    def claim(self) -> Claim:
        return analyse(self.text)

    @property
    def is_denial(self) -> bool:
        return any(each.negated for each in self.claim.statements) if self.text else self.was_denial

    def repeats(self, earlier: "Wording", *, loosely: bool = False) -> bool:
        """Return whether this says what `earlier` says. `loosely` is for when a miss costs the most."""
        if self.checksum == earlier.checksum:
            return True
        shared, similarity = set(self.terms) & set(earlier.terms), self._similarity(earlier)
        if not shared and (similarity or 0) < _RELATED:
            return False
        if self.text and earlier.text:
            if judgement := compare(earlier.claim, self.claim, similarity):
                return judgement.relation is Relation.PARAPHRASE
        elif self.is_denial != earlier.is_denial:
            return False
        if self._contains(earlier):
            return True
        if self.numbers - earlier.numbers and earlier.numbers - self.numbers:
            return False
        if self.names - set(earlier.terms) and earlier.names - set(self.terms):
            return (similarity or 0) >= _NEARLY_IDENTICAL
        if loosely and self._mentions(earlier):
            return True
        if similarity is not None and loosely and shared:
            return similarity >= _RELATED
        # Without capitals nothing shows that a name was swapped, and to the model two cities are much alike.
        if similarity is None or (shared and self.text.lower() == self.text.upper()):
            return 2 * len(shared) >= _MOST_TERMS * (len(set(self.terms)) + len(set(earlier.terms)))
        return similarity >= _CLOSE

    def _contains(self, earlier: "Wording") -> bool:
        size = len(earlier.terms)
        starts = range(len(self.terms) - size + 1)
        return size > 1 and any(self.terms[start : start + size] == earlier.terms for start in starts)

    def _mentions(self, earlier: "Wording") -> bool:
        """Whether it has all the terms of `earlier`, or its names and most of the rest."""
        wanted = set(earlier.terms)
        missing = wanted - set(self.terms)
        is_named = bool(earlier.names) and earlier.names.isdisjoint(missing)
        return bool(wanted) and (not missing or (is_named and 3 * len(missing) <= len(wanted)))

    def _similarity(self, other: "Wording") -> float | None:
        if self.embedded is None:
            return None
        # After a change of model, a text can be embedded again. A fingerprint has to be met in its own model.
        model = other.embedded.model if other.embedded and not other.text else embedding.model_name()
        ours, theirs = self._embedded_by(model), other._embedded_by(model)
        return float(unit(ours.vector) @ unit(theirs.vector)) if ours and theirs else None

    def _embedded_by(self, model: str) -> Embedded | None:
        if self.embedded and self.embedded.model == model:
            return self.embedded
        return (
            embedding.embed_by(model, self.text) if self.text and embedding.reads(self.text, model) else None
        )

    def fingerprint(self, owner_id: UUID) -> bytes:
        """It names the key that it is sealed under, so it still opens after its owner has been merged."""
        meaning = self.embedded and [self.embedded.model, self.embedded.vector.tobytes().hex()]
        parts = [self.checksum, self.terms, list(self.names), list(self.numbers), meaning, self.is_denial]
        return keys.cipher(owner_id).encrypt(json.dumps(parts).encode(), _PLACE)

    @classmethod
    def from_fingerprint(cls, stored: bytes | memoryview) -> Self:
        sealed = bytes(stored)
        checksum, terms, names, numbers, meaning, is_denial = json.loads(
            keys.cipher(key_id_of(sealed)).decrypt(sealed, _PLACE)
        )
        embedded = meaning and Embedded(meaning[0], np.frombuffer(bytes.fromhex(meaning[1]), np.int8))
        return cls("", checksum, tuple(terms), frozenset(names), frozenset(numbers), embedded, is_denial)


def says_again(version: Version, earlier: Version) -> bool:
    """Whether one version repeats the other. For a special category, a looser likeness is enough."""
    loosely = bool(version.categories and earlier.categories)
    return Wording.of_version(version).repeats(Wording.of_version(earlier), loosely=loosely)


def sentences(text: str) -> list[str]:
    return [each for each in _SENTENCE_END.split(text) if each.strip()]


def _codes(text: str) -> tuple[int, ...]:
    return tuple(map(_code, keywords.terms(text, query=True)))


def _code(term: str) -> int:
    # Short enough that many words share each code, and long enough that two in one text seldom do.
    return _checksum(term) & 0xFFFF


def _checksum(text: str) -> int:
    return zlib.crc32(text.encode(errors="surrogatepass"))
