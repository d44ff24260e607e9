"""Where the databases, the broker and the mail server are."""

from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit

import dj_database_url
from psycopg.conninfo import make_conninfo
from psycopg.pq import Conninfo

from memsteward.config import environment
from memsteward.config.environment import SetupError

# For commands that need the settings but no database, such as `check`.
_NOWHERE = "postgresql://%2Fnonexistent/memsteward"
_KEEPALIVES = {"keepalives_idle": 10, "keepalives_interval": 5, "keepalives_count": 4}  # seconds, and tries


def databases() -> dict[str, dict[str, Any]]:
    # A threshold lets statements be prepared at all. The engine says which are.
    app = _postgres("DATABASE_URL", server_side_binding=True, prepare_threshold=2, **_KEEPALIVES)
    return {
        "default": app | {"ENGINE": "governance.db.backend"},
        "owner": _postgres("MEMSTEWARD_OWNER_DATABASE_URL"),
        "vault": _postgres("MEMSTEWARD_VAULT_URL") if environment.text("MEMSTEWARD_VAULT_URL") else _sqlite(),
    }


def redis_url() -> str:
    url = environment.text("REDIS_URL")
    if url and not url.startswith(("redis://", "rediss://")):
        raise SetupError("REDIS_URL must look like redis://:PASSWORD@HOST:PORT/0 (or rediss, for TLS).")
    return url


def broker(database: dict[str, Any]) -> tuple[str, str | None, dict[str, Any]]:
    """Return the broker's URL, its transport unless the URL names that, and the transport's options."""
    if url := redis_url():
        parts = urlsplit(url)
        # Unlike Redis's own client, kombu checks no certificate unless it is told to.
        if parts.scheme == "rediss" and "ssl_cert_reqs" not in parse_qs(parts.query):
            url = parts._replace(query=f"{parts.query}&ssl_cert_reqs=required".lstrip("&")).geturl()
        # A request that adds a job must not wait long for a broker that is down.
        return url, None, {"socket_connect_timeout": 1, "socket_timeout": 2, "max_retries": 0}
    options = {
        "conn_string": _conninfo(database),
        "wait_time_seconds": 0,
        # LISTEN would need the app's role to own the queue, and that role owns nothing.
        "polling_interval": 0.25,
        "visibility_timeout": 300,
        "pool_size": 4,
        "pool_timeout": 2,
        "max_retries": 0,
    }
    return "pgmq://conn-string", "memsteward.config.postgres_broker:Transport", options


def _conninfo(database: dict[str, Any]) -> str:
    """Return all that libpq is told about the database. The other options are Django's and psycopg's."""
    known = {option.keyword.decode() for option in Conninfo.get_defaults()}
    named = {name.lower(): database[name] for name in ("HOST", "PORT", "USER", "PASSWORD")}
    given = {"dbname": database["NAME"], **named, **database["OPTIONS"]}
    return make_conninfo(**{name: value for name, value in given.items() if name in known and value != ""})


@dataclass(frozen=True)
class MailServer:
    scheme: str = "smtp"
    host: str = ""
    port: int = 25
    user: str = ""
    password: str = ""


def mail_server() -> MailServer:
    if not (url := environment.text("MEMSTEWARD_EMAIL_URL")):
        return MailServer()
    ports = {"smtp": 25, "smtp+tls": 587, "smtps": 465}
    try:
        parts = urlsplit(url)
        port = parts.port or ports[parts.scheme]
    except (KeyError, ValueError):
        port = 0
    if not port or parts.scheme not in ports or not parts.hostname:
        raise SetupError(
            "MEMSTEWARD_EMAIL_URL must look like smtp+tls://USER:PASSWORD@HOST:PORT (or smtp, smtps)."
        )
    return MailServer(
        parts.scheme, parts.hostname, port, unquote(parts.username or ""), unquote(parts.password or "")
    )


def _postgres(variable: str, **options: object) -> dict[str, Any]:
    try:
        config = dj_database_url.parse(environment.text(variable, _NOWHERE), conn_max_age=600)
    except ValueError:
        config = {}
    if config.get("ENGINE") != "django.db.backends.postgresql":
        raise SetupError(f"{variable} must look like postgresql://USER:PASSWORD@HOST:PORT/DATABASE.")
    options = {"connect_timeout": 5, **options, **config.get("OPTIONS", {})}
    return {**config, "OPTIONS": options, "CONN_HEALTH_CHECKS": True}


def _sqlite() -> dict[str, Any]:
    return {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": environment.vault_file(),
        "CONN_MAX_AGE": 600,
        "OPTIONS": {
            # With a write-ahead log, or without secure_delete, a destroyed key would stay in the file.
            "init_command": "PRAGMA secure_delete=ON; PRAGMA journal_mode=DELETE; PRAGMA synchronous=EXTRA",
            "transaction_mode": "IMMEDIATE",
            "timeout": 20,
        },
    }
