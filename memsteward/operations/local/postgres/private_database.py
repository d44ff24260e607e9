"""The Postgres in the data folder, shared by every command that runs at once: the last one out stops it."""

import hmac
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

import psycopg

from memsteward.config.environment import SetupError
from memsteward.operations.local import locks, logs, progress
from memsteward.operations.local.postgres import cluster, roles
from memsteward.operations.local.postgres.roles import DatabaseUrls
from memsteward.operations.local.postgres.server import Server
from memsteward.operations.local.postgres.socket import PORT

DATABASE = "memsteward"
OWNER = "memsteward_owner"
APP = "memsteward_app"


class PrivateDatabase:
    def __init__(self, data_dir: Path, *, durable: bool) -> None:
        self._cluster = data_dir / "postgres"
        self._turn = data_dir / "postgres.lock"  # Held to create, start or stop the server.
        self._users = data_dir / "postgres-users.lock"  # Shared by all who need it.
        self._durable = durable

    @contextmanager
    def running(self) -> Iterator[DatabaseUrls]:
        with locks.held(self._turn):
            if not self._cluster.exists():
                cluster.create(self._cluster, durable=self._durable)
            self._server = Server(self._cluster, durable=self._durable)
        try:
            with locks.held(self._users, shared=True):
                with locks.held(self._turn):
                    self._server.ensure_running()
                    self._create_roles_and_database()
                self._urls = self._current_urls()
                yield self._urls
        finally:
            with locks.held(self._turn):
                if not locks.is_held(self._users):
                    self._server.stop()

    def revive(self) -> None:
        """Start the server again if it has died while in use."""
        with locks.held(self._turn):
            if not self._server.is_alive():
                progress.say(f"Postgres ended; starting it again. See {logs.path('postgres')}")
                self._server.ensure_running()
        if self._current_urls() != self._urls:
            raise SetupError("Postgres's socket folder in /tmp was removed. Start Memsteward again.")

    def _current_urls(self) -> DatabaseUrls:
        return DatabaseUrls(app=self._url(APP, DATABASE), owner=self._url(OWNER, DATABASE))

    def _url(self, role: str, database: str) -> str:
        host = quote(str(self._server.socket.find()), safe="")
        return f"postgresql://{role}:{self._password(role)}@{host}:{PORT}/{database}"

    def _password(self, role: str) -> str:
        secret = cluster.superuser_password(self._cluster)
        if role == cluster.SUPERUSER:
            return secret
        return hmac.new(secret.encode(), role.encode(), "sha256").hexdigest()

    def _create_roles_and_database(self) -> None:
        """Runs on every start, since the first may have been cut short anywhere."""
        try:
            connection = psycopg.connect(self._url(cluster.SUPERUSER, "postgres"), autocommit=True)
        except psycopg.OperationalError:
            raise SetupError(f"Postgres refused the connection. {logs.pointer('postgres')}") from None
        with connection:
            for role in (OWNER, APP):
                roles.create_login(connection, role, self._password(role))
            if not connection.execute("SELECT FROM pg_database WHERE datname = %s", [DATABASE]).rowcount:
                connection.execute(f"CREATE DATABASE {DATABASE} OWNER {OWNER}")
            allowed = "SELECT WHERE has_database_privilege('public', %s, 'CONNECT')"
            if connection.execute(allowed, [DATABASE]).rowcount:
                roles.allow_connecting(connection, APP, DATABASE)
                connection.execute(f"REVOKE ALL ON DATABASE {DATABASE} FROM PUBLIC")
