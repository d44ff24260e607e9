"""A real PgBouncer in transaction mode, on loopback, in front of a private Postgres."""

import os
import re
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from psycopg.conninfo import conninfo_to_dict

from memsteward.operations.local import conda_forge, locks
from memsteward.operations.local.postgres import account
from tests.memsteward.operations.local.running import eventually, free_port, is_listening

SETTINGS = """
[databases]
* = host={host} port={port}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {listen}
unix_socket_dir =
auth_type = scram-sha-256
auth_file = {users}
pool_mode = transaction
default_pool_size = 5
server_round_robin = 1
"""


def _command():
    if installed := shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin"):
        return [installed]
    assert shutil.which("apt-get"), "Install PgBouncer with your system's package manager."
    prefix = conda_forge.cache_folder() / "pgbouncer-debian"
    prefix.mkdir(parents=True, exist_ok=True)
    with locks.held(prefix):
        if not (prefix / ".complete").exists():
            _unpack(prefix)
    libraries = ":".join({str(each.parent) for each in prefix.rglob("lib*.so*")})
    return ["env", f"LD_LIBRARY_PATH={libraries}", prefix / "usr/sbin/pgbouncer"]


def _unpack(prefix):
    """Debian's build and the libraries that it lacks. This needs no root, and starts no service."""
    with tempfile.TemporaryDirectory() as scratch:
        (lists := Path(scratch, "lists")).joinpath("partial").mkdir(parents=True)

        def apt(*arguments):
            own = ["-o", f"Dir::State::Lists={lists}", "-o", f"Dir::Cache={scratch}"]
            result = subprocess.run(
                ["apt-get", *own, *arguments], cwd=scratch, capture_output=True, text=True
            )
            assert result.returncode == 0, result.stderr
            return result.stdout

        apt("update")
        plan = apt("install", "--simulate", "--no-install-recommends", "pgbouncer")
        apt("download", *re.findall(r"^Inst (pgbouncer|lib\S+) ", plan, re.MULTILINE))
        for package in Path(scratch).glob("*.deb"):
            subprocess.run(["dpkg", "--extract", package, prefix], check=True, umask=0o022)
    (prefix / ".complete").touch()


@contextmanager
def pooled(*urls):
    """Yield the URLs as they are through the pooler."""
    targets, port, command = [conninfo_to_dict(url) for url in urls], free_port(), _command()
    with tempfile.TemporaryDirectory() as scratch:
        users, settings, log = (Path(scratch, name) for name in ("users", "pgbouncer.ini", "log"))
        users.write_text("".join('"{user}" "{password}"\n'.format(**each) for each in targets))
        settings.write_text(SETTINGS.format(**targets[0], listen=port, users=users))
        with log.open("w") as output:
            account.give(Path(scratch))  # like Postgres, it refuses to be root
            process = account.spawn(*command, settings, stdout=output, stderr=output)
        try:
            eventually(lambda: is_listening(port) or process.poll() is not None)
            assert process.poll() is None, log.read_text()
            yield [
                "postgresql://{user}:{password}@127.0.0.1:{0}/{dbname}".format(port, **each)
                for each in targets
            ]
        finally:
            process.kill()
            process.wait()
