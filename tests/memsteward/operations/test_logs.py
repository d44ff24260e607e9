import logging
import sys

import pytest
from celery.app.trace import LOG_FAILURE

from memsteward.operations.logs import Formatter, JsonFormatter


def test_a_logged_exception_shows_its_place_and_type_but_not_its_message():
    content = "Lives in " + "Lisbon"
    try:
        int(content)
    except ValueError:
        logged = Formatter().format(
            logging.LogRecord("x", logging.ERROR, "", 0, "failed", (), sys.exc_info())
        )
    assert ("int(content)" in logged, "ValueError" in logged, content in logged) == (True, True, False)


@pytest.mark.parametrize("formatter", [Formatter(), JsonFormatter()])
def test_an_exception_that_a_library_puts_into_the_message_is_not_quoted(formatter):
    def logged(message, *args):
        return formatter.format(logging.LogRecord("x", logging.ERROR, "", 0, message, args, None))

    error = ValueError("Lives in Lisbon")
    task = {"name": "sweep", "id": 7, "description": "raised unexpected", "exc": repr(error)}
    lines = logged(LOG_FAILURE, task) + logged("Task %s failed: %r", "sweep", error)
    assert ("sweep[7] raised" in lines, "ValueError" in lines, "Lisbon" in lines) == (True, True, False)
