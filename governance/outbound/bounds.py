"""What keeps someone else's slow server from holding up this one."""

import os
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from uuid import UUID

from django.utils.translation import gettext as _

from governance.tenancy import entered_tenant_id


class Unreachable(Exception):
    """The message is ours, and safe to show: it never quotes what the other side sent."""


class Deadline:
    """Cuts a connection off when its time is up. A timeout on each read never ends a trickle."""

    def __init__(self) -> None:
        self.has_passed = False
        self._sockets: list[socket.socket] = []
        self._lock = threading.Lock()

    def watch(self, descriptor: int) -> None:
        """A duplicate is kept, which stays valid when the owner wraps or closes its own."""
        with self._lock:
            self._sockets.append(socket.socket(fileno=os.dup(descriptor)))
        if self.has_passed:
            self.cut_off()

    def cut_off(self) -> None:
        with self._lock:
            self.has_passed = True
            for each in self._sockets:
                with suppress(OSError):
                    each.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        with self._lock:
            while self._sockets:
                self._sockets.pop().close()


class Lines:
    """The calls that are under way in this process. A worker's jobs have their own limits."""

    def __init__(self) -> None:
        self.most: int | None = None  # of which a tenant can have half
        self._callers: list[UUID | None] = []
        self._lock = threading.Lock()

    @contextmanager
    def taken(self) -> Iterator[None]:
        tenant_id = entered_tenant_id()
        with self._lock:
            if self.most and max(len(self._callers), 2 * self._callers.count(tenant_id)) >= self.most:
                raise Unreachable(_("Too many other calls to outside servers are under way. Try again soon."))
            self._callers.append(tenant_id)
        try:
            yield
        finally:
            with self._lock:
                self._callers.remove(tenant_id)


lines = Lines()


@contextmanager
def bounded(seconds: float) -> Iterator[Deadline]:
    """Bound a whole call. Whatever goes wrong after the deadline, or seems to go right, is a timeout."""
    deadline = Deadline()
    timer = threading.Timer(seconds, deadline.cut_off)
    timer.daemon = True
    with lines.taken():
        timer.start()
        try:
            yield deadline
        except Exception:
            if not deadline.has_passed:
                raise
        finally:
            timer.cancel()
            deadline.close()
    if deadline.has_passed:
        raise Unreachable(_("It did not answer in time."))
