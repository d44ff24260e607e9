import select
import time

from django.db.backends.postgresql import base

_TRUSTED_SECONDS = 1


class DatabaseWrapper(base.DatabaseWrapper):
    _asked_at = float("-inf")

    def is_usable(self) -> bool:
        """Spare a busy connection the round trip. A server that hangs up makes its socket readable."""
        if time.monotonic() - self._asked_at < _TRUSTED_SECONDS and self._is_quiet():
            return True
        self._asked_at = time.monotonic()
        return super().is_usable()

    def _is_quiet(self) -> bool:
        if self.errors_occurred or self.connection is None or self.connection.closed:
            return False
        watch = select.poll()
        watch.register(self.connection.fileno(), select.POLLIN)
        return not watch.poll(0)
