"""The private folder that holds Postgres's socket.

It lies outside the data folder, because a socket's path may have only about 100 bytes.
"""

import shutil
import socket
import stat
import tempfile
from pathlib import Path

from memsteward.operations.local import private_files
from memsteward.operations.local.postgres import account

PORT = 5432  # Only a part of the socket's name: nothing listens on the network.


class SocketFolder:
    def __init__(self, cluster: Path) -> None:
        self._cluster = cluster
        self._record = cluster.with_suffix(".socket")

    def find(self) -> Path | None:
        """Return the recorded folder, unless it is gone or someone else has taken its name."""
        folder = Path(private_files.read(self._record))
        if not folder.name.startswith(self._prefix()):
            return None
        try:
            status = folder.lstat()
        except FileNotFoundError:
            return None
        return folder if stat.S_ISDIR(status.st_mode) and status.st_uid == account.uid() else None

    def prepare(self) -> Path:
        """Keep the folder of a server that crashed, since running processes have it in their URLs."""
        if folder := self.find():
            (folder / f".s.PGSQL.{PORT}.lock").unlink(missing_ok=True)
            return folder
        # Not TMPDIR, which may be long, or closed to the user who runs Postgres.
        folder = Path(tempfile.mkdtemp(prefix=self._prefix(), dir="/tmp"))
        account.give(folder)
        private_files.write(self._record, str(folder))
        return folder

    def is_listening(self) -> bool:
        folder = self.find()
        with socket.socket(socket.AF_UNIX) as probe:
            probe.settimeout(1)
            return folder is not None and probe.connect_ex(str(folder / f".s.PGSQL.{PORT}")) == 0

    def remove(self) -> None:
        if folder := self.find():
            shutil.rmtree(folder)
        self._record.unlink(missing_ok=True)

    def _prefix(self) -> str:
        # A copy of the data folder has the same record, and must not take over the original's socket.
        status = self._cluster.stat()
        return f"memsteward-{status.st_dev:x}-{status.st_ino:x}-"
