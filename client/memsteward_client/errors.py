"""Why a call did not go through. No message quotes a memory."""

from collections.abc import Mapping
from typing import Any

from memsteward_client.parsing import parse
from memsteward_client.types import Fault, Reason


class MemstewardError(Exception):
    """`code` is stable, so match on it. `status` is None where no answer came."""

    def __init__(
        self, detail: str, status: int | None = None, problem: Mapping[str, Any] | None = None
    ) -> None:
        super().__init__(detail)
        self.detail = detail
        self.status = status
        self.problem = dict(problem or {})

    @property
    def code(self) -> str:
        return str(self.problem.get("code", ""))


class Invalid(MemstewardError):
    """The request is malformed or too large."""

    @property
    def faults(self) -> list[Fault]:
        return [parse(Fault, each) for each in self.problem.get("errors", ())]


class Unauthenticated(MemstewardError):
    """The key is unknown or revoked."""


class Forbidden(MemstewardError):
    """The key may not do this."""


class NotFound(MemstewardError):
    """It is missing, or someone else's."""


class Conflict(MemstewardError):
    """Things have changed, so that this no longer applies."""


class Rejected(MemstewardError):
    """Admission kept nothing."""

    @property
    def reasons(self) -> list[Reason]:
        return [parse(Reason, each) for each in self.problem.get("reasons", ())]


class Unavailable(MemstewardError):
    """Memsteward could not be reached, or could not answer. A write may or may not have happened."""


_BY_STATUS = {401: Unauthenticated, 403: Forbidden, 404: NotFound, 409: Conflict, 422: Rejected}


def error_for(status: int, problem: Mapping[str, Any]) -> MemstewardError:
    if status >= 500 or status in {408, 429}:
        return Unavailable(problem.get("detail") or f"The server answered {status}.", status, problem)
    if "code" not in problem:
        return MemstewardError(f"The answer ({status}) is not Memsteward's. Check the URL.", status)
    return _BY_STATUS.get(status, Invalid)(problem.get("detail", ""), status, problem)
