"""Tells a full disk from storage that is only out of reach."""

import math
import time

from django.conf import settings

from governance import disk

# Another machine's disk cannot be measured, and reading from it still works: only a write shows it is full.
_BELIEVED_SECONDS = 30
_refused_at = -math.inf


def note(error: Exception) -> None:
    global _refused_at
    if disk.says_full(error):
        _refused_at = time.monotonic()


def is_full() -> bool:
    if time.monotonic() - _refused_at < _BELIEVED_SECONDS:
        return True
    return settings.LOCAL_STORAGE is not None and disk.room(settings.LOCAL_STORAGE).is_full
