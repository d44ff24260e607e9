"""The places where a person's data can be that no table's `person` look-up finds."""

from typing import Any

from governance.actors import Actor
from workflows.models.privacy import PrivacyRequest


def erase(actor: Actor, request: PrivacyRequest) -> None:
    """The person's key still lives. Calling this again does nothing twice."""


def is_settled(request: PrivacyRequest) -> bool:
    return True


def outcomes(request: PrivacyRequest) -> list[dict[str, Any]]:
    return []
