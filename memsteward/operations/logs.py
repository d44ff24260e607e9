import copy
import json
import logging
import traceback
from datetime import UTC, datetime
from typing import Any

from governance import actors


class Formatter(logging.Formatter):
    """Shows where an exception came from and its type. Its message could quote content."""

    def format(self, record: logging.LogRecord) -> str:
        return super().format(_without_exceptions_words(record))

    def formatException(self, ei: Any) -> str:  # noqa: N802
        error = ei[1]
        chain: list[str] = []
        while error is not None and len(chain) < 10:
            frames = "".join(traceback.format_tb(error.__traceback__))
            code = getattr(error, "sqlstate", None)
            name = f"{type(error).__module__}.{type(error).__qualname__}"
            chain.append(frames + name + (f" (SQLSTATE {code})" if code else ""))
            error = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
        return "\nwhich led to\n".join(reversed(chain))


class JsonFormatter(Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "message": _without_exceptions_words(record).getMessage(),
            "correlation_id": actors.correlation_id.get(),
            **getattr(record, "fields", {}),
        }
        if record.exc_info:
            line["exception"] = self.formatException(record.exc_info)
        return json.dumps(line)


def _without_exceptions_words(record: logging.LogRecord) -> logging.LogRecord:
    """Libraries also put exceptions into the message itself; Celery does so as text, under `exc`."""
    record = copy.copy(record)
    if isinstance(record.args, dict) and "exc" in record.args:
        record.args = record.args | {"exc": "an exception"}
    elif isinstance(record.args, tuple):
        record.args = tuple(
            type(each).__qualname__ if isinstance(each, BaseException) else each for each in record.args
        )
    return record
