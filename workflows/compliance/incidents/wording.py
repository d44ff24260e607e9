"""Decides which later versions of a memory still carry the words of a suspect one.

A doubtful case counts as suspect: an admin can release it, and no one would look at one that was missed.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace

from memories.content import Content
from memories.language import keywords
from memories.versions.provenance import Life, Revision

# How much of a suspect wording a later one has to share. An agent or a person who restates a fact repeats
# its frame, as in "Lives in …", while staff who edit a text start from it.
_RESTATED, _EDITED = 0.8, 0.5


@dataclass(frozen=True)
class _Taint:
    """A suspect wording, and the good one that it replaced."""

    suspect: Content
    added: set[str]
    good: Content | None
    familiar: set[str]

    @classmethod
    def of(cls, suspect: Content, good: Content | None) -> "_Taint":
        familiar = _terms(good) if good else set()
        return cls(suspect, _terms(suspect) - familiar, good, familiar)

    def is_in(self, content: Content, terms: set[str], share: float) -> bool:
        if self.good and self.good.plain_text() == self.suspect.plain_text():
            return _extras(content) == _extras(self.suspect) != _extras(self.good)
        if content.plain_text() == self.suspect.plain_text():
            return True
        new = terms - self.familiar
        shared = len(new & self.added)
        return shared > 0 and shared >= share * min(len(new), len(self.added))


def follow(life: Life, numbers: Collection[int]) -> set[int]:
    """Return these suspect versions, and the later ones that carry their words."""
    suspects, taints = set(numbers), dict[str, _Taint]()
    good_wordings: set[str] = set()
    good = None
    for revision in life.revisions:
        content = revision.version.content if revision.version else None
        is_good_again = content is not None and _wording(content) in good_wordings
        if not is_good_again and _carries(life, revision, suspects, taints.values()):
            suspects.add(revision.number)
        if content and revision.number in suspects:
            taints.setdefault(_wording(content), _Taint.of(content, good))
        elif content:
            good = content
            good_wordings.add(_wording(content))
    return suspects


def _carries(life: Life, revision: Revision, suspects: set[int], taints: Collection[_Taint]) -> bool:
    if revision.number in suspects:
        return True
    base, share = life.base_of(revision), _RESTATED
    if base and base.number in suspects and (revision.is_by_staff or revision.is_copy):
        cannot_compare = base.version is None or revision.version is None
        # An edited proposal is still that proposal, even if it has been translated.
        if cannot_compare or (revision.is_by_staff and base.served_from is None):
            return True
        share = _EDITED
    if revision.version is None or not taints:
        return False
    content = revision.version.content
    terms = _terms(content)
    return any(taint.is_in(content, terms, share) for taint in taints)


def _terms(content: Content) -> set[str]:
    return set(keywords.terms(content.text))


def _wording(content: Content) -> str:
    return replace(content, text=content.plain_text(), source_ref=None).as_json()


def _extras(content: Content) -> tuple[object, ...]:
    return content.value, content.tags, content.metadata
