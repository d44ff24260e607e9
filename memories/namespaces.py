"""Which label of a LangGraph namespace names the person.

LangGraph has no rule: ("memories", user) and (user, "memories") are both common. So the label that was chosen
is weighed against the others, by its form and by whether someone is known under it. Where that settles
nothing, the caller has to say.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, IntEnum, auto
from urllib.parse import unquote

from governance.people.folding import fold

Namespace = tuple[str, ...]

PERSON = "~"  # in a memory's key, as in langgraph/memories/~/42
UNUSUAL = "namespace:*"  # the match key of every item whose namespace does not begin with a topic
_MARK = "langgraph"
_MANY = 5  # labels after the same first one, which is then taken for a topic

_PEOPLE = {"user", "users", "usr", "u", "customer", "customers", "cust", "member", "members", "people"}
_GROUPS = {
    *("team", "teams", "org", "orgs", "organisation", "organization", "company", "tenant", "tenants"),
    *("workspace", "department", "group", "channel", "project", "shared", "global"),
}
_TOPICS = {
    *("memory", "memories", "mem", "semantic", "episodic", "procedural", "episodes", "triples", "knowledge"),
    *("profile", "profiles", "preference", "preferences", "prefs", "settings", "config", "instructions"),
    *("facts", "notes", "history", "context", "chat", "chats", "chitchat", "conversation", "conversations"),
    *("messages", "summary", "summaries", "todo", "todos", "tasks", "data", "info", "docs", "documents"),
    *("files", "filesystem", "store", "app", "agent", "assistant", "bot", "default", "general", "feedback"),
}
_COMMON = _PEOPLE | _GROUPS | _TOPICS
_PLURAL = re.compile(r"[a-z]{3,}(?<![aiosu])(?<!ame)(?<!rle)s")  # but not Thomas, Chris, James or Charles


class Likeness(IntEnum):
    """How much a label is like a person's id."""

    NONE = auto()
    PLURAL = auto()
    WORD = auto()
    CODE = auto()
    PERSONAL = auto()
    KNOWN = auto()


class Fault(Enum):
    WRONG = auto()  # another label names the person, or none does
    GROUP = auto()  # the label names a team or the like
    UNCLEAR = auto()


@dataclass(frozen=True)
class Doubt:
    fault: Fault
    better: int | None = None  # the position, from 0, that is most like a person


def doubt_about(namespace: Namespace, at: int, known: Collection[str] = (), *, stated: bool) -> Doubt | None:
    """`stated` is whether someone chose the position `at`. `known` are labels that are people's ids."""
    ranks = [likeness(namespace, each, known, stated=stated and each == at) for each in range(len(namespace))]
    others = [each for each in range(len(namespace)) if each != at and ranks[each] > Likeness.NONE]
    better = max(others, key=ranks.__getitem__, default=None)
    # What follows the person is theirs to name: a contact, an order, a thread.
    chosen, rival = ranks[at], max(ranks[:at] or ranks[1:], default=Likeness.NONE)
    if chosen == Likeness.NONE:
        return Doubt(Fault.GROUP if names_a_group(namespace, at) else Fault.WRONG, better)
    if rival >= Likeness.PERSONAL and chosen <= (Likeness.WORD if stated else Likeness.CODE):
        return Doubt(Fault.WRONG, better)
    if stated or chosen > rival or chosen >= Likeness.CODE:
        return None
    return Doubt(Fault.UNCLEAR, better)


def doubt_among(
    namespaces: Iterable[Namespace], at: int, known: Collection[str] = (), *, stated: bool
) -> Doubt | None:
    """Judge a whole store. A few odd namespaces, such as a team's, are no fault of the order."""
    doubts = {
        each: doubt_about(each, at, known, stated=stated) for each in sorted(namespaces) if len(each) > at
    }
    sure = [each for each, doubt in doubts.items() if doubt is None]
    wrong = [
        each for each in doubts.values() if each and each.fault is Fault.WRONG and each.better is not None
    ]
    if wrong and len(wrong) >= len(sure):
        return wrong[0]
    people, topics = {each[at] for each in sure}, {each[:at] for each in sure}
    spread = Counter(topic for topic, _person in {(each[:at], each[at]) for each in doubts})
    unclear = [
        (namespace, doubt) for namespace, doubt in doubts.items() if doubt and doubt.fault is Fault.UNCLEAR
    ]
    for namespace, doubt in unclear:
        if namespace[at] not in people and namespace[:at] not in topics and spread[namespace[:at]] < _MANY:
            return doubt
    return None if sure or unclear else next(iter(doubts.values()), None)


def may_be_theirs(namespace: Namespace, at: int, other: int, known: Collection[str] = ()) -> bool:
    """Whether the item may belong to whoever is named at `other`, although it is filed by the label `at`."""
    if at >= len(namespace):
        return True
    # What follows someone's id is theirs to name.
    sure = Likeness.CODE if other > at else Likeness.KNOWN
    return likeness(namespace, at, known) < sure and not names_a_group(namespace, other)


def likeness(namespace: Namespace, at: int, known: Collection[str] = (), *, stated: bool = False) -> Likeness:
    """Once someone has `stated` that this is the person, a name with a topic in it will do."""
    label, before = namespace[at], namespace[at - 1].lower() if at else ""
    words = _words(label)
    if label in known:
        return Likeness.KNOWN
    if "@" in label:
        return Likeness.PERSONAL
    has_a_person = not _PEOPLE.isdisjoint(words[1:-1])  # as in org_7_user_3
    sounds_like_none = is_topic(label) or (not _GROUPS.isdisjoint(words[:1]) and not has_a_person)
    has_a_name = any(len(each) > 1 and each.isalpha() and each not in _COMMON for each in words)
    if names_a_group(namespace, at) or (sounds_like_none and not (stated and has_a_name)):
        return Likeness.NONE
    if before in _PEOPLE or has_a_person or _PEOPLE.intersection(words[:1]):
        return Likeness.PERSONAL
    if any(character.isdigit() for character in label):
        return Likeness.CODE
    return Likeness.PLURAL if _PLURAL.fullmatch(label) else Likeness.WORD


def names_a_group(namespace: Sequence[str], at: int) -> bool:
    return at > 0 and namespace[at - 1].lower() in _GROUPS and "@" not in namespace[at]


def is_topic(label: str) -> bool:
    """Such as "memories", "users", "travel_notes" or "notes_v2". Not "default_user" or "agent_7"."""
    words = _words(re.sub(r"[-_]v\d+$", "", label))
    if len(words) > 1 and words[-1] in {"user", "customer"}:
        return False
    return label.lower() in _PEOPLE or (label[-1:].isalnum() and bool(_TOPICS.intersection(words[-1:])))


def key_for(namespace: Sequence[str], at: int, item_key: str) -> str:
    """Return the key under which the client's store finds the item."""
    labels = [PERSON if position == at else _escaped(label) for position, label in enumerate(namespace)]
    return "/".join([_MARK, *labels, _escaped(item_key)])


def place_in(key: str | None, subject: str) -> tuple[Namespace, int] | None:
    """Return the namespace of a memory that came from a store, and where its person stands in it."""
    mark, *labels = (key or "").split("/")[:-1] or [""]
    if mark != _MARK or PERSON not in labels:
        return None
    at = labels.index(PERSON)
    return tuple(subject if position == at else unquote(each) for position, each in enumerate(labels)), at


def rekeyed(key: str, namespace: Namespace, at: int) -> str:
    return key_for(namespace, at, "") + key.rpartition("/")[2]


def match_keys(key: str | None) -> set[str]:
    """Let an item be found by each label that may be someone's id, should it lie under the wrong person."""
    namespace, at = place_in(key, "") or ((), 0)
    found = {match_key(label) for label in namespace if label and not is_topic(label)}
    return found | {UNUSUAL} if at and not is_topic(namespace[0]) else found


def match_key(label: str) -> str:
    """Punctuation does not count, since a label cannot hold the dots of an address."""
    return "namespace:" + ("".join(filter(str.isalnum, fold(label))) or label)


def _words(label: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|\d+", label.lower())


def _escaped(label: str) -> str:
    return label.replace("%", "%25").replace("/", "%2F")
