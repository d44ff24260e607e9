"""How a table is described."""

from dataclasses import dataclass
from enum import Enum, auto

ROW = "id tenant created_at "


class Holds(Enum):
    CONTENT = auto()  # encrypted under its owner's key; exported, and erased with them
    UPLOAD = auto()  # many people's content, until its import ends; an erasure rewrites it under a new key
    DIGEST = auto()  # keyed from content; useless once the key is gone
    RECORD = auto()  # encrypted under the tenant's key; outlives an erasure, with a retention of its own
    EVIDENCE = auto()  # ids, codes, numbers and times
    SETUP = auto()  # what admins name things, and staff's own accounts: never about the people remembered
    CREDENTIAL = auto()  # hashed or wrapped secrets


@dataclass(frozen=True)
class Table:
    evidence: str
    content: str = ""
    uploads: str = ""
    digests: str = ""
    records: str = ""
    setup: str = ""
    credentials: str = ""
    person: str = ""  # the look-up from a row to the id of the person it is about, if it is erased with them

    def columns(self) -> list[tuple[str, Holds]]:
        groups = {
            Holds.EVIDENCE: self.evidence,
            Holds.CONTENT: self.content,
            Holds.UPLOAD: self.uploads,
            Holds.DIGEST: self.digests,
            Holds.RECORD: self.records,
            Holds.SETUP: self.setup,
            Holds.CREDENTIAL: self.credentials,
        }
        return [(name, holds) for holds, names in groups.items() for name in names.split()]
