"""Starts and stops the private Postgres. Callers take turns: see private_database.

Every process of the server inherits a lock on the cluster's folder. That lock, and no pid, says whether
any of them is alive.
"""

import subprocess
from pathlib import Path

import psycopg

from memsteward.config.environment import SetupError
from memsteward.operations.local import locks, logs, waiting
from memsteward.operations.local.postgres import account
from memsteward.operations.local.postgres.cluster import SUPERUSER, build
from memsteward.operations.local.postgres.socket import PORT, SocketFolder

RECOVERY_SECONDS = 300
STOP_SECONDS = 10
SETTINGS = {
    "listen_addresses": "",
    "port": PORT,
    "unix_socket_permissions": "0700",
    "max_connections": 200,
    # Errors quote statements and values. At this level the server logs only its own life and fatal errors.
    "log_min_messages": "log",
    "log_min_error_statement": "panic",
    "log_error_verbosity": "terse",
    "log_statement": "none",
    "log_checkpoints": "off",
    "logging_collector": "off",
}


class Server:
    def __init__(self, cluster: Path, *, durable: bool) -> None:
        self.cluster = cluster
        self.socket = SocketFolder(cluster)
        self._durable = durable
        self._build = build(cluster)
        self._child: subprocess.Popen[str] | None = None

    def is_alive(self) -> bool:
        if self._child:
            self._child.poll()  # Collects it, if it has ended.
        return self.cluster.is_dir() and locks.is_held(self.cluster)

    def ensure_running(self) -> None:
        """Adopt a server that is there, wait out one that is ending, or start one."""
        if self._wait_until_ready():
            return
        self._start()
        if not self._wait_until_ready():
            raise SetupError(f"Postgres did not start. {logs.pointer('postgres')}")

    def stop(self) -> None:
        for mode in ("fast", "immediate"):
            waiting.until(lambda: not self.is_alive() or self.socket.is_listening(), seconds=STOP_SECONDS)
            # Only the server listens there, so while it does, the pid that pg_ctl reads is its own.
            if self.is_alive() and self.socket.is_listening():
                self._ask_to_stop(mode)
            if waiting.until(lambda: not self.is_alive(), seconds=STOP_SECONDS):
                self.socket.remove()
                return
        raise SetupError(f"Postgres does not stop. {self._by_hand()}")

    def _start(self) -> None:
        account.give(self.cluster)
        # No process of the cluster lives, but Postgres would believe this file if its pid were in use again.
        (self.cluster / "postmaster.pid").unlink(missing_ok=True)
        settings = SETTINGS | {
            "unix_socket_directories": self.socket.prepare(),
            "fsync": "on" if self._durable else "off",
        }
        with locks.held(self.cluster) as handle, logs.appending("postgres") as log:
            self._child = account.spawn(
                self._build.folder / "postgres",
                "-D",
                account.address(self.cluster, handle),
                *(f"--{name}={value}" for name, value in settings.items()),
                pass_fds=[handle],
                stdout=log,
                stderr=log,
            )

    def _wait_until_ready(self) -> bool:
        """Return whether the server accepts connections; if not, none of its processes is left."""
        waiting.until(lambda: not self.is_alive() or self.socket.is_listening(), seconds=3 * STOP_SECONDS)
        timeout = RECOVERY_SECONDS if self.socket.is_listening() else 0
        if not waiting.until(lambda: not self.is_alive() or self._accepts(), seconds=timeout):
            raise SetupError(f"Postgres runs but does not answer. {self._by_hand()}")
        return self.is_alive()

    def _accepts(self) -> bool:
        if not (folder := self.socket.find()):
            return False
        target = f"host={folder} port={PORT} user={SUPERUSER} connect_timeout=5"
        return psycopg.pq.PGconn.ping(target.encode()) == psycopg.pq.Ping.OK

    def _ask_to_stop(self, mode: str) -> None:
        with locks.descriptor(self.cluster) as handle, logs.appending("postgres") as log:
            account.spawn(
                self._build.folder / "pg_ctl",
                "stop",
                f"--pgdata={account.address(self.cluster, handle)}",
                f"--mode={mode}",
                "--no-wait",
                "--silent",
                pass_fds=[handle],
                stdout=log,
                stderr=log,
            ).wait()

    def _by_hand(self) -> str:
        return (
            f"End the process named on the first line of {self.cluster / 'postmaster.pid'}, and start again. "
            f"{logs.pointer('postgres')}"
        )
