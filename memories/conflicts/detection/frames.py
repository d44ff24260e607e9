"""Whether two statements say the same apart from their values."""

from memories.conflicts.detection.statements import Statement
from memories.conflicts.detection.words import content, stem, stems

# Words that can be left out or swapped without changing what is said: "deploys happen on Tuesdays".
_LIGHT = stems(
    """
    happen occur run held scheduled start take place last need go get done set made team keep kept give show
    write use prefer like want have provide send style tone language format unit mode theme only approximately
    around system
    """
)
# How someone wants to be served. There is one choice of each, whatever the verb.
SETTINGS = stems(
    """
    answer tone mode theme seat unit spelling emoji bullet summary temperature meeting format style jargon
    notification newsletter hair eye indentation indent table disclaimer reminder measurement date
    """
)
_WISHES = ("like", "prefer", "want", "use")


def frame(statement: Statement, other: Statement) -> frozenset[str]:
    return (frozenset(statement.frame) | _own_name(statement, other)) - _LIGHT


def terms(statement: Statement, other: Statement) -> frozenset[str]:
    return frozenset(statement.terms) | _own_name(statement, other)


def _own_name(statement: Statement, other: Statement) -> set[str]:
    """Beside a statement about a thing, what looked like a name is a word like any other."""
    name = statement.subject.name
    return {stem(name)} if name and not other.subject.personal else set()


def restrictions(statement: Statement) -> frozenset[str]:
    """The words that narrow a statement to some cases: "short answers *for simple questions*"."""
    words = statement.text.split()
    narrowing = ("for", "when", "if", "unless", "except", "during", "with", "in", "on", "at", "from", "to")
    start = next((at for at, word in enumerate(words) if word in narrowing), len(words))
    return frozenset(content(" ".join(words[start:])))


def share_a_frame(a: Statement, b: Statement, similarity: float | None) -> bool:
    """The frames are equal, or one adds a little that does not narrow it to other cases."""
    one, other = frame(a, b), frame(b, a)
    if one == other:
        if not one and bool(a.subject.name) != bool(b.subject.name) and not (a.sides and b.sides):
            return False
        return bool(one) or a.subject.personal or b.subject.personal or bool(SETTINGS & {*a.terms, *b.terms})
    if a.sides and b.sides and _about_one_setting(a, b):
        return True
    if len(one) > len(other):
        a, b, one, other = b, a, other, one
    extra = other - one
    if not one <= other:
        return _differ_in_wording(a, b, similarity)
    if not a.sides.keys() <= b.sides.keys():
        return False
    if extra <= SETTINGS and not one:
        return True
    if not one or extra & restrictions(b) - SETTINGS:
        return False
    return len(extra) == 1 or (len(extra) == 2 and (similarity or 0) >= 0.7)


def _about_one_setting(a: Statement, b: Statement) -> bool:
    """As in "a friendly, casual tone" against "a formal tone in all answers"."""
    if not SETTINGS & set(a.terms) & set(b.terms) or not (a.verb in _WISHES and b.verb in _WISHES):
        return False
    extra = (frame(a, b) ^ frame(b, a)) - stems("answer example")
    return len(extra) <= 1 and not extra & (SETTINGS | restrictions(a) | restrictions(b))


def _differ_in_wording(a: Statement, b: Statement, similarity: float | None) -> bool:
    """Close in meaning, about the same thing, and with one word apiece that the other lacks."""
    one, other = frame(a, b), frame(b, a)
    if (similarity or 0) < 0.85 or a.verb or b.verb or a.frame[:1] != b.frame[:1] or len(one & other) < 2:
        return False
    return len(one ^ other) == 2 and not (one ^ other) & (restrictions(a) | restrictions(b))
