"""The roles, and how a route's row says what each of them gets."""

from dataclasses import dataclass, field

AGENTS = {"agent", "bound_to_bob", "foreign_agent"}  # each has every permission that an agent can have
READERS = {"admin", "compliance", "auditor", "foreign_admin"}
ADMINS = {"admin", "foreign_admin"}
OFFICERS = {"compliance"}
DECIDERS = ADMINS | {"reviewer"}
STAFF = READERS | DECIDERS
PEOPLE = {"alice", "bob", "foreign_alice"}
FOREIGN = {"foreign_agent", "foreign_admin", "foreign_alice"}
OUTSIDERS = FOREIGN | {"bound_to_bob", "bob"}


@dataclass
class Row:
    """`roles` get `status`, or a 404 if they are `hidden` too. All others are refused."""

    roles: set
    status: int = 200
    target: str = ""  # names of the scene's objects that fill the path
    hidden: set = field(default_factory=set)
    body: dict | None = None
    query: str = ""
    shown: set = field(default_factory=set)  # outsiders from whom the target is not hidden

    def __post_init__(self):
        self.hidden = self.hidden | (OUTSIDERS - self.shown if self.target else set())


FROM_SCENE = "the scene's"  # in a body: the object that has the field's name
ALICE = {"subject": "alice"}
BOBS_KEY = {"bound_to_bob"}


def form(name, roles, body, status=302, target="", hidden=frozenset()):
    """A page whose GET shows a form that its POST takes."""
    return {
        f"GET {name}": Row(roles, 200, target, hidden),
        f"POST {name}": Row(roles, status, target, hidden, body),
    }
