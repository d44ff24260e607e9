"""Our fields, and what other people call them."""

import re
import unicodedata
from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import Any

# The likelier name comes first. Case, accents, spaces and punctuation do not count.
_NAMES = {
    "subject": "subject subject_id user_id external_id person_id customer_id person user username "
    "customer end_user end_user_id uid member_id employee_id contact_id client_id account_id owner_id owner "
    "metadata.user_id metadata.subject email user_email email_address benutzer kunde utilisateur usuario",
    "text": "text memory memory_text content fact statement note notes preference observation page_content "
    "body message description summary document data memories texte texto inhalt notiz value",
    "key": "key memory_key",
    "value": "value",
    "kind": "kind memory_type memory_kind type",
    "tags": "tags tag categories category labels label topics",
    "observed_at": "observed_at valid_at updated_at last_updated updated modified_at modified created_at "
    "created date_created created_on creation_date recorded_at timestamp date datetime time datum fecha",
    "expires_at": "expires_at expires expires_on expiry expiry_date expiration expiration_date valid_until",
    "confidence": "confidence certainty",
    "standing": "standing",
    "purpose": "purpose",
    "source_ref": "source_ref source_reference reference ref source_url",
    "metadata": "metadata meta",
    "status": "status state",
    "paused": "paused is_paused",
    "deleted": "deleted is_deleted deleted_at",
    "scope": "scope",
}
FIELDS = tuple(_NAMES)
DATE_FIELDS = ("observed_at", "expires_at")

SHARED_SCOPES = {"team", "application", "tenant", "global"}
_ALSO_OF_TICKETS = {"pending", "inactive"}
OUT_OF_USE = {"deleted", "expired", "rejected", "superseded", "archived", "quarantined", *_ALSO_OF_TICKETS}
OUT_OF_USE |= {"pending_review", "pending_consent"}
# These fields drop rows, and other systems have columns of their names. For each: the words that it knows,
# and those of them that show a column to be about memories.
_VOCABULARIES = {
    "status": ({"active", "paused", *OUT_OF_USE}, {"paused", *OUT_OF_USE - _ALSO_OF_TICKETS}),
    "scope": ({"user", *SHARED_SCOPES}, {"user", *SHARED_SCOPES}),
}
_UNKNOWN = "?"


@lru_cache(maxsize=4096)
def folded(name: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", name[:100]).casefold())


_RANKS = {
    field: {name: rank for rank, name in reversed(list(enumerate(map(folded, names.split()))))}
    for field, names in _NAMES.items()
}


@lru_cache(maxsize=4096)
def presentable(name: str) -> str:
    """Return a column's name as it can be shown, and sent back by a form."""
    return " ".join(name[:200].encode(errors="replace").decode().replace("\0", "").split())


def could_be(field: str, name: str) -> bool:
    return folded(name) in _RANKS[field]


def word_in(name: str, cell: Any) -> str | None:
    """For a column that could be a status or a scope, return the cell's word, or a mark for any other."""
    for field, (known, _telling) in _VOCABULARIES.items():
        if could_be(field, name):
            word = cell.strip().lower() if isinstance(cell, str) else _UNKNOWN
            return word if word in known else _UNKNOWN
    return None


def is_foreign(words: Collection[str]) -> bool:
    """Return whether a column with these words means something else by them, as a helpdesk's Status does."""
    return _UNKNOWN in words or all(telling.isdisjoint(words) for _known, telling in _VOCABULARIES.values())


def guess(filled: Mapping[str, int], without: Collection[str] = ()) -> dict[str, str]:
    """Return a column for each field that has one, given how many rows fill each column."""
    chosen: dict[str, str] = {}
    for field, ranks in _RANKS.items():
        free = [name for name in filled if folded(name) in ranks and name not in chosen.values()]
        if field == "observed_at":
            # A row that has never changed may have no date of change.
            most = max((filled[name] for name in free), default=0)
            free = [name for name in free if filled[name] == most]
        if free and field not in without:
            chosen[field] = min(free, key=lambda name: ranks[folded(name)])
    return chosen


def person_in(item: Mapping[str, Any]) -> Any:
    """Return whom a JSON object or its metadata names, if anyone."""
    for place in (item, item.get("metadata")):
        if isinstance(place, dict):
            named = [name for name in place if could_be("subject", name) and _is_id(place[name])]
            if named:
                return place[min(named, key=lambda name: _RANKS["subject"][folded(name)])]
    return None


def _is_id(value: Any) -> bool:
    return isinstance(value, str | int) and value != ""
