"""What only one `up` can have at a time: a data folder and a port."""

import errno
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from memsteward.config.environment import SetupError
from memsteward.operations.local import data_folder, locks, waiting

HOST = "127.0.0.1"
LEFTOVER_SECONDS = 15


@contextmanager
def folder(data_dir: Path) -> Iterator[int]:
    """Yield a lock for the children to inherit, by which the next start knows when they are gone."""
    with (
        locks.descriptor(data_dir / "up.lock") as launcher,
        locks.descriptor(data_dir / "children.lock") as children,
    ):
        # A launcher that was killed a moment ago may not have let go yet.
        if not waiting.until(lambda: locks.take(launcher), seconds=0.5):
            where = f" at {url}" if (url := data_folder.remembered_url()) else ""
            raise SetupError(
                f"Memsteward is already running on {data_dir}{where}. Use that one, stop it with Ctrl-C, or "
                "set MEMSTEWARD_DATA_DIR to another folder."
            )
        if not waiting.until(lambda: locks.take(children), seconds=LEFTOVER_SECONDS):
            raise SetupError(
                "Processes of an earlier start are still running. End them, and start again; this lists "
                f"them: lsof '{data_dir / 'children.lock'}'"
            )
        yield children


def check_port(number: int) -> None:
    with socket.socket() as probe:
        # On macOS, binding to loopback succeeds even while another program listens on every address.
        probe.settimeout(1)
        if probe.connect_ex((HOST, number)) == 0:
            raise _taken(number)
    port(number).close()


def port(number: int) -> socket.socket:
    """Listen on the port. The launcher keeps the socket, so whoever answers there is its own web server."""
    try:
        return socket.create_server((HOST, number))  # Sets SO_REUSEADDR: TIME_WAIT is no obstacle.
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise _taken(number) from None
        raise SetupError(f"This user may not use port {number}. Choose another with --port.") from None


def _taken(number: int) -> SetupError:
    return SetupError(
        f"Port {number} is in use. Stop the program that has it, or choose another with --port."
    )
