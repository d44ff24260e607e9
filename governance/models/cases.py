"""Open matters that are in themselves a reason to see a person's content: privacy requests and holds.

The apps that own them register here. A grant that cites a case works only while the case is open.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING
from uuid import UUID

from governance.permissions import Permission

if TYPE_CHECKING:  # a grant asks here whether its case is open
    from governance.actors import Actor
    from governance.models.grants import AccessPurpose


@dataclass(frozen=True)
class Case:
    id: UUID
    subject_id: UUID
    purpose: "AccessPurpose"
    label: str


Finder = Callable[[set[UUID]], Iterable[Case]]  # takes people's ids

_FINDERS: list[Finder] = []


def finds_cases(finder: Finder) -> Finder:
    _FINDERS.append(finder)
    return finder


def cases_known_to(actor: "Actor", subject_id: UUID) -> dict[UUID, Case]:
    """That there is a hold or a request is itself only for those who handle them."""
    cases = open_cases({subject_id}) if actor.can(Permission.REQUESTS_READ) else []
    return {case.id: case for case in cases}


def open_cases(subject_ids: set[UUID]) -> list[Case]:
    return [case for finder in _FINDERS for case in finder(subject_ids)] if subject_ids else []
