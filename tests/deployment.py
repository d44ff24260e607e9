"""The production form on loopback: Postgres, a Postgres vault, Redis, and each process by its own command."""

import base64
import os
import secrets
import signal
import subprocess
import sys
from contextlib import ExitStack, contextmanager, suppress
from urllib.parse import urlsplit

import httpx
import psycopg

from memsteward.operations.local import conda_forge
from memsteward.operations.local.postgres import cluster
from memsteward.operations.local.postgres.private_database import OWNER, PrivateDatabase
from tests.memsteward.operations.local.running import Operator, eventually, free_port, is_listening

METRICS_TOKEN = "let-prometheus-in"


class Deployment:
    def __init__(self, folder, database, urls, **settings):
        self.folder, self.database, self.owner_url = folder, database, urls.owner
        self.redis_port, self.ports = free_port(), {"web1": free_port(), "web2": free_port()}
        self.running, self.app_role = {}, urlsplit(urls.app).username
        password = cluster.superuser_password(folder / "postgres")
        self.superuser_url = f"postgresql://postgres:{password}@{urls.owner.partition('@')[2]}"
        self.as_superuser(f"CREATE DATABASE vault OWNER {OWNER}")
        self.env = {
            "DATABASE_URL": urls.app,
            "MEMSTEWARD_VAULT_URL": f"{urls.owner.rpartition('/')[0]}/vault",
            "REDIS_URL": f"redis://127.0.0.1:{self.redis_port}/0",
            "MEMSTEWARD_MASTER_KEY": base64.b64encode(secrets.token_bytes(32)).decode(),
            "MEMSTEWARD_URL": self.url(),
            "MEMSTEWARD_METRICS_TOKEN": METRICS_TOKEN,
            "MEMSTEWARD_SWEEP_SECONDS": "1",
            "MEMSTEWARD_JOB_CLAIM_SECONDS": "3",
            "TMPDIR": str(folder),
            **settings,
        }

    def url(self, name="web1"):
        return f"http://127.0.0.1:{self.ports[name]}"

    @contextmanager
    def without(self, database):
        self.as_superuser(f"ALTER DATABASE {database} ALLOW_CONNECTIONS false", "postgres")
        ending = "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity"
        self.as_superuser(f"{ending} WHERE datname = '{database}'", "postgres")
        yield
        self.as_superuser(f"ALTER DATABASE {database} ALLOW_CONNECTIONS true", "postgres")

    def as_superuser(self, statement, database="memsteward"):
        with psycopg.connect(self.superuser_url, dbname=database, autocommit=True) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else None

    def operator(self, **changes):
        return Operator(self.folder / "state", env=self.env | changes)

    def administer(self, *arguments):
        """Only such commands are given the owner's password."""
        return self.operator(MEMSTEWARD_OWNER_DATABASE_URL=self.owner_url).run(*arguments).stdout

    def start(self, *names):
        for name in names:
            with (self.folder / f"{name}.log").open("a") as log:
                self.running[name] = subprocess.Popen(
                    self._command(name),
                    env=self.operator().env,
                    cwd=self.folder,
                    stdout=log,
                    stderr=log,
                    process_group=0,
                )

    def _command(self, name):
        if name == "redis":
            port = str(self.redis_port)
            return [conda_forge.find("redis-server"), "--bind", "127.0.0.1", "--port", port, "--save", ""]
        bind = [f"--bind=127.0.0.1:{self.ports[name]}"] if name in self.ports else []
        one = [] if name == "beat" else ["--processes=1"]
        return [sys.executable, "-m", "memsteward", name.rstrip("12"), *bind, *one]

    def wait_until_ready(self):
        eventually(lambda: "redis" not in self.running or is_listening(self.redis_port))
        for name in self.running.keys() - {"redis"}:
            eventually(lambda name=name: self._is_ready(name))

    def _is_ready(self, name):
        assert self.running[name].poll() is None, self.log(name)
        if name not in self.ports:  # once its checks have passed, the command becomes Celery
            listing = ["ps", "-ww", "-o", "args=", "-p", str(self.running[name].pid)]
            return "celery" in subprocess.check_output(listing, text=True)
        with suppress(httpx.TransportError):
            return httpx.get(f"{self.url(name)}/readyz").status_code == 200

    def kill(self, *names):
        for name in names:
            process = self.running.pop(name)
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def kill_postgres(self):
        pid = int(next((self.folder / "postgres").rglob("postmaster.pid")).read_text().split()[0])
        os.kill(pid, signal.SIGKILL)

    def revive_postgres(self):
        def answers():
            self.database.revive()
            with suppress(psycopg.OperationalError):
                return self.as_superuser("SELECT 1")

        eventually(answers)

    def log(self, name):
        return (self.folder / f"{name}.log").read_text()


@contextmanager
def deployed(folder, monkeypatch, *, durable=True, **settings):
    monkeypatch.setenv("MEMSTEWARD_DATA_DIR", str(folder))
    database = PrivateDatabase(folder, durable=durable)
    with ExitStack() as stack:
        deployment = Deployment(folder, database, stack.enter_context(database.running()), **settings)
        stack.callback(lambda: deployment.kill(*deployment.running))
        yield deployment
