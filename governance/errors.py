"""Why an action did not happen. A message is safe to show and to log: it never quotes content."""

from collections.abc import Sequence
from uuid import UUID

from django.utils.translation import gettext as _


class Refusal(Exception):
    code = "refused"

    def __init__(self, message: str, *, code: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.code = code or self.code


class Invalid(Refusal):
    code = "invalid"

    def __init__(self, field: str, message: str, *, code: str = "") -> None:
        super().__init__(message, code=code)
        self.field = field
        self.others: Sequence[Invalid] = ()  # further faults in the same input


class Forbidden(Refusal):
    """The actor may not do this. It is audited, with the resource where one is named."""

    code = "forbidden"

    def __init__(self, message: str, *, code: str = "", resource: tuple[str, UUID] | None = None) -> None:
        super().__init__(message, code=code)
        self.resource = resource
        self.audited = False


class NotFound(Refusal):
    """Missing, or someone else's: the two look the same."""

    code = "not_found"

    def __init__(self) -> None:
        super().__init__(_("There is nothing here, or it is not yours to see."))


class Conflict(Refusal):
    code = "conflict"


class Merged(Conflict):
    """The person whom this was for was merged into another while it was under way. It can be run again."""

    code = "person_merged"

    def __init__(self) -> None:
        super().__init__(_("This person was merged into another just now. Nothing was changed: try again."))
