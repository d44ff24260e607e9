"""The Python client for Memsteward. What its calls return is in `memsteward_client.types`."""

from memsteward_client.client import AsyncMemsteward, Memsteward
from memsteward_client.errors import (
    Conflict,
    Forbidden,
    Invalid,
    MemstewardError,
    NotFound,
    Rejected,
    Unauthenticated,
    Unavailable,
)

__all__ = [
    "AsyncMemsteward",
    "Conflict",
    "Forbidden",
    "Invalid",
    "Memsteward",
    "MemstewardError",
    "NotFound",
    "Rejected",
    "Unauthenticated",
    "Unavailable",
]
