"""Free text, such as a query or a turn, has no labels from admission. It is screened as staff read it."""

from typing import Any, TypeVar
from uuid import UUID

from governance.actors import Actor
from memories import screening
from memories.screening import PROTECTED, Family
from memories.screening.opaque import without_files

T = TypeVar("T")


def masked(actor: Actor, subject_id: UUID | None, content: T) -> T | None:
    """Return the text or JSON value if the actor's grant covers it."""
    if not actor.sees(subject_id):
        return None
    return content if actor.sees_special_categories or not holds_special_categories(content) else None


def holds_special_categories(content: Any) -> bool:
    content = without_files(content)
    findings = screening.screen(content) if isinstance(content, str) else screening.screen_data(content)
    return any(finding.family in {*PROTECTED, Family.UNSCREENED} for finding in findings)
