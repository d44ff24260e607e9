"""The times that a log began anew, and whether each has been accounted for."""

from dataclasses import dataclass
from typing import Any

from audit import records
from audit.notes import Verifier
from audit.verifier.faults import Broken, Fault


@dataclass
class Restart:
    origin: str
    event_id: str
    timestamp: str
    cause: str
    lost: int
    acknowledged: bool = False

    @property
    def is_explained(self) -> bool:
        return self.cause == records.Cause.RESTORED or self.acknowledged


class Restarts:
    def __init__(self, key: Verifier) -> None:
        self._key = key
        self.by_origin: dict[str, Restart] = {}

    def note(self, event: dict[str, Any] | None, opens: str | None = None) -> None:
        """`opens` is the origin whose first entry this is. Only the sealer can put an event there."""
        match event:
            case {
                "action": records.RESTARTED,
                "event_id": str(event_id),
                "timestamp": str(timestamp),
                "result": str(cause),
                "details": {"lost": int(lost)},
            } if opens:
                self.by_origin[opens] = Restart(opens, event_id, timestamp, cause, lost)
            case {"action": records.ACKNOWLEDGED, "details": details}:
                claims = records.claims_of(self._key, records.ACKNOWLEDGED, details)
                if claims and claims["origin"] in self.by_origin:
                    self.by_origin[claims["origin"]].acknowledged = True

    def check(self) -> None:
        for restart in self.by_origin.values():
            if not restart.is_explained:
                raise Broken(Fault.TURNED_BACK, restart.origin, 0, restart.event_id)
