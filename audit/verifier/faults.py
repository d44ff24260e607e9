"""What can be wrong with a log, in words that the command and the console share."""

from dataclasses import dataclass
from enum import StrEnum


def gettext_noop(message: str) -> str:
    """Mark a message for the console to translate."""
    return message


class Fault(StrEnum):
    ALTERED = "altered"
    DELETED = "deleted"
    MISSING = "missing"
    MOVED = "moved"
    REWRITTEN = "rewritten"
    UNSIGNED = "unsigned"
    UNLINKED = "unlinked"
    TURNED_BACK = "turned_back"
    STRAY = "stray"
    DAMAGED = "damaged"
    UNPROVEN = "unproven"
    FORKED = "forked"
    CUT_SHORT = "cut_short"


MESSAGES = {
    Fault.ALTERED: gettext_noop("Event %(event_id)s, entry %(index)d, has been altered."),
    Fault.DELETED: gettext_noop(
        "Event %(event_id)s, entry %(index)d, has been deleted, and not by retention."
    ),
    Fault.MISSING: gettext_noop("Entry %(index)d is missing, or out of order."),
    Fault.MOVED: gettext_noop("Event %(event_id)s, entry %(index)d, is not what was sealed in that place."),
    Fault.REWRITTEN: gettext_noop(
        "The entries from %(index)d (event %(event_id)s) to %(last)d are not those that were signed."
    ),
    Fault.UNSIGNED: gettext_noop("The entries from %(index)d on have no checkpoint that this key signed."),
    Fault.UNLINKED: gettext_noop(
        "The log before event %(event_id)s does not end where it should: entries have been removed."
    ),
    Fault.TURNED_BACK: gettext_noop(
        "The database was cut short or turned back, and not by the restore command. "
        "Event %(event_id)s records what was lost, and no one has acknowledged it."
    ),
    Fault.STRAY: gettext_noop("Event %(event_id)s is neither in the log nor waiting to be sealed."),
    Fault.DAMAGED: gettext_noop(
        "The stored hashes above entries %(index)d to %(last)d are wrong or missing, so proofs will fail."
    ),
    Fault.UNPROVEN: gettext_noop(
        "The proof of event %(event_id)s, entry %(index)d, leads to no signed root."
    ),
    Fault.FORKED: gettext_noop(
        "The entries up to %(last)d are not those that your checkpoint signed: the log has been rewritten."
    ),
    Fault.CUT_SHORT: gettext_noop(
        "Entries %(index)d to %(last)d, which your checkpoint signed, are not here."
    ),
}


@dataclass
class Broken(Exception):
    fault: Fault
    origin: str
    index: int
    event_id: str = ""
    last: int = 0

    def __str__(self) -> str:
        return MESSAGES[self.fault] % vars(self)
