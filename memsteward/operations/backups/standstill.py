"""Makes sure that nothing else is using the installation, here or on another machine."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from django.db import connections

from governance.db import pooling
from memsteward.config import environment
from memsteward.config.environment import SetupError
from memsteward.operations.backups import tables
from memsteward.operations.local import claims, locks, waiting

LEFTOVER_SECONDS = 3
_OTHERS = """
    SELECT count(*) FROM pg_stat_activity
    WHERE datname = current_database() AND usename IN (current_user, %s) AND pid <> pg_backend_pid()
"""
_POOLER_HINT = (
    " DATABASE_URL seems to name a pooler, whose own connections count too: stop it, and give this command "
    "a direct URL."
)


@contextmanager
def kept(command: str) -> Iterator[None]:
    """Inside, `up` is refused and other commands on this data folder wait."""
    with ExitStack() as stack:
        try:
            stack.enter_context(claims.folder(environment.data_dir()))
        except SetupError:
            raise SetupError(
                f"Memsteward is running. Stop it, then run `memsteward {command}` again."
            ) from None
        stack.enter_context(locks.held(environment.data_dir()))
        hint = _POOLER_HINT if _is_pooled() else ""
        connections["default"].close()
        if not waiting.until(lambda: not _others(), seconds=LEFTOVER_SECONDS):
            raise SetupError(
                "Other processes are connected to the database. Stop every web process, worker and beat, "
                f"then run `memsteward {command}` again.{hint}"
            )
        yield


def _is_pooled() -> bool:
    connections["default"].ensure_connection()
    return pooling.is_pooled(connections["default"].connection)


def _others() -> int:
    return int(tables.execute(_OTHERS, [connections["default"].settings_dict["USER"]])[0][0])
