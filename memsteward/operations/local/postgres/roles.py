"""The two database roles. The owner migrates; the app's role owns nothing, so row security binds it."""

from dataclasses import dataclass, field

import psycopg
from psycopg import sql

APP_VARIABLE = "DATABASE_URL"
OWNER_VARIABLE = "MEMSTEWARD_OWNER_DATABASE_URL"


@dataclass(frozen=True)
class DatabaseUrls:
    app: str = field(repr=False)
    owner: str = field(repr=False)


def create_login(connection: psycopg.Connection, name: str, password: str) -> None:
    """Make a role that may sign in and nothing else, unless it exists."""
    if connection.execute("SELECT FROM pg_roles WHERE rolname = %s", [name]).rowcount:
        return
    # Hashed here, so that a server which logs statements never sees the password.
    verifier = connection.pgconn.encrypt_password(password.encode(), name.encode(), b"scram-sha-256")
    statement = sql.SQL("CREATE ROLE {} LOGIN PASSWORD {}")
    connection.execute(statement.format(sql.Identifier(name), verifier.decode()))


def allow_connecting(connection: psycopg.Connection, name: str, database: str) -> None:
    statement = sql.SQL("GRANT CONNECT ON DATABASE {} TO {}")
    connection.execute(statement.format(sql.Identifier(database), sql.Identifier(name)))
