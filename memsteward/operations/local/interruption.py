"""Turns a request to stop into an exception, so that every `with` block on the way out cleans up."""

import signal
from types import FrameType

SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class Interrupted(KeyboardInterrupt):
    """A kind of KeyboardInterrupt, for which libraries already cancel their work and step aside."""

    def __init__(self, number: int) -> None:
        super().__init__()
        self.signal = number


def raise_on_signals() -> None:
    for number in SIGNALS:
        under_nohup = number == signal.SIGHUP and signal.getsignal(number) == signal.SIG_IGN
        if not under_nohup:
            signal.signal(number, _interrupt)


def _interrupt(number: int, frame: FrameType | None) -> None:
    # Cleaning up is bounded, and a second Ctrl-C would leave it half done. A handler that does nothing,
    # because children would inherit SIG_IGN.
    for other in SIGNALS:
        signal.signal(other, lambda number, frame: None)
    raise Interrupted(number)
