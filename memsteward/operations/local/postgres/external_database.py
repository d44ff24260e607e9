"""A Postgres that the operator runs, named by DATABASE_URL."""

import hashlib
import secrets
from pathlib import Path
from urllib.parse import SplitResult, urlsplit

import psycopg
from psycopg import sql

from memsteward.config import environment
from memsteward.config.environment import SetupError
from memsteward.operations.local import locks, private_files
from memsteward.operations.local.postgres import roles
from memsteward.operations.local.postgres.builds import OLDEST_MAJOR
from memsteward.operations.local.postgres.roles import APP_VARIABLE, OWNER_VARIABLE, DatabaseUrls


def checked(urls: DatabaseUrls) -> DatabaseUrls:
    _connect(urls.app, APP_VARIABLE).close()
    _connect(urls.owner, OWNER_VARIABLE).close()
    return urls


def identity(variable: str) -> tuple[str, int, str]:
    """Connect to the database that a variable names, and say which one it is."""
    with _connect(environment.text(variable), variable) as connection:
        return connection.info.host, connection.info.port, connection.info.dbname


def with_app_role(owner_url: str, data_dir: Path) -> DatabaseUrls:
    """Make the app a role of its own: row security does not bind the owner of the tables."""
    with _connect(owner_url, APP_VARIABLE) as connection, locks.held(data_dir):
        password = _app_password(data_dir / "app-role.password")
        # Roles span the whole server, so each data folder gets its own and never resets another's password.
        name = f"memsteward_app_{hashlib.sha256(password.encode()).hexdigest()[:8]}"
        database = connection.info.dbname
        try:
            roles.create_login(connection, name, password)
        except psycopg.errors.InsufficientPrivilege:
            raise SetupError(_by_hand(f"The role in {APP_VARIABLE} may not create it.", connection)) from None
        allowed = "SELECT WHERE has_database_privilege(%s, %s, 'CONNECT')"
        if not connection.execute(allowed, [name, database]).rowcount:
            roles.allow_connecting(connection, name, database)
        app_url = _as_role(urlsplit(owner_url), name, password)
        try:
            psycopg.connect(app_url, connect_timeout=10).close()
        except psycopg.OperationalError:
            cause = f"It made {name}, but the server does not let that role sign in (see its pg_hba.conf)."
            raise SetupError(_by_hand(cause, connection)) from None
    return DatabaseUrls(app=app_url, owner=owner_url)


def _app_password(file: Path) -> str:
    if not private_files.read(file):
        private_files.write(file, secrets.token_hex(32))
    return private_files.read(file)


def _as_role(url: SplitResult, name: str, password: str) -> str:
    host = url.netloc.rpartition("@")[2]
    query = "&".join(pair for pair in url.query.split("&") if not pair.startswith(("user=", "password=")))
    return url._replace(netloc=f"{name}:{password}@{host}", query=query).geturl()


def _by_hand(cause: str, connection: psycopg.Connection) -> str:
    database = sql.Identifier(connection.info.dbname).as_string(connection)
    return (
        f"Memsteward serves through a second database role, which owns nothing. {cause} As a superuser, run\n"
        "  CREATE ROLE memsteward_app LOGIN PASSWORD 'choose one';\n"
        f"  GRANT CONNECT ON DATABASE {database} TO memsteward_app;\n"
        f"then set {OWNER_VARIABLE} to the URL that you have now, and {APP_VARIABLE} to the new role's."
    )


def _connect(url: str, variable: str) -> psycopg.Connection:
    # The driver's complaints about a malformed URL quote parts of it, which may be the password.
    malformed = SetupError(
        f"{variable} must look like postgresql://USER:PASSWORD@HOST:PORT/DATABASE, with any special "
        "characters in the password percent-encoded."
    )
    if not _is_well_formed(url):
        raise malformed
    try:
        connection = psycopg.connect(url, autocommit=True, connect_timeout=10)
    except psycopg.ProgrammingError:
        raise malformed from None
    except psycopg.OperationalError as error:
        raise SetupError(
            f"The database in {variable} cannot be reached. Start it or correct the URL; with no database "
            f"URL set, Memsteward runs a private Postgres.\n  {str(error).splitlines()[0]}"
        ) from None
    if (major := connection.info.server_version // 10_000) < OLDEST_MAJOR:
        connection.close()
        raise SetupError(f"{variable} names Postgres {major}. Use Postgres {OLDEST_MAJOR} or later.")
    return connection


def _is_well_formed(url: str) -> bool:
    try:
        parts = urlsplit(url)
        has_port_zero = parts.port == 0
    except ValueError:
        return False
    ends_of_password = parts.netloc.count("@")
    return (
        url.startswith(("postgres://", "postgresql://"))
        and not has_port_zero
        and ends_of_password <= 1
        and ends_of_password == url.count("@")
    )
