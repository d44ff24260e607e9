"""Gunicorn's settings. Naming this module also keeps it from running a ./gunicorn.conf.py."""

import ctypes
import os
import platform
import shutil
import tempfile
from typing import Any

from memsteward.config import environment
from memsteward.operations.logs import JsonFormatter

worker_class = "gthread"
threads = 8
keepalive = 75  # Longer than clients keep an idle connection, so that they are the ones who close it.
timeout = 120  # A process that is starting replays the journal and loads the model.
graceful_timeout = 2  # Within the tether's grace.
accesslog = None  # The app logs requests itself, without query strings and link tokens.
loglevel = "warning"
control_socket_disable = True
umask = 0o077

_METRICS_FOLDER = "PROMETHEUS_MULTIPROC_DIR"  # where the web processes pool their counts
_M_ARENA_MAX = -8  # from malloc.h


def on_starting(server: Any) -> None:
    if platform.libc_ver()[0] == "glibc":
        # With a heap for each thread, what the recall cache lets go of in one is of no use to the others.
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
    if environment.text("MEMSTEWARD_LOG_FORMAT") == "json":
        for handler in server.log.error_log.handlers:
            handler.setFormatter(JsonFormatter())
    os.environ[_METRICS_FOLDER] = tempfile.mkdtemp(prefix="memsteward-metrics-")


def on_exit(server: object) -> None:
    shutil.rmtree(os.environ[_METRICS_FOLDER], ignore_errors=True)
