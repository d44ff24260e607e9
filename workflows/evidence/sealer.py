"""Seals every tenant's log from a thread of the scheduler, where no busy worker or lost broker delays it."""

import logging
import threading
import time

from django.db import close_old_connections

from workflows.evidence import sealing

logger = logging.getLogger(__name__)

PAUSE_SECONDS = 2


def start() -> None:
    # Sealing survives being cut off at any point, so the thread need not be waited for.
    threading.Thread(target=_run, name="sealer", daemon=True).start()


def _run() -> None:
    while True:
        try:
            close_old_connections()
            sealing.seal_all()
        except Exception as error:
            logger.warning("Sealing found the database unavailable (%s)", type(error).__name__)
        time.sleep(PAUSE_SECONDS)
