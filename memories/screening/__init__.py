"""Find what a text should not be remembered with, by patterns and classifiers, without a database."""

from memories.screening.data import redact_data, redact_said_secrets, redact_secrets, screen_data
from memories.screening.findings import PROTECTED, Family, Finding, redact
from memories.screening.kinds import infer_kind
from memories.screening.standing import is_standing
from memories.screening.text import find_identifiers, find_said_secrets, find_secrets, screen

__all__ = [
    "PROTECTED",
    "Family",
    "Finding",
    "find_identifiers",
    "find_said_secrets",
    "find_secrets",
    "infer_kind",
    "is_standing",
    "redact",
    "redact_data",
    "redact_said_secrets",
    "redact_secrets",
    "screen",
    "screen_data",
]
