"""Statements for someone else's Postgres, through the guard on addresses."""

import base64
import re
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import NamedTemporaryFile
from typing import Any

import certifi
import psycopg
from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from psycopg import errors, sql

from governance import outbound
from governance.errors import Invalid
from governance.outbound import Unreachable
from governance.outbound.bounds import bounded
from workflows.models.stores import Missing, Setting, Settings

TIMEOUT_SECONDS = 20
_TRANSACTION_SECONDS = 120  # for a server that has stopped answering, and so ends no statement
_NO_FILE = "/nonexistent/memsteward"


def _checked_addresses(host: str) -> list[str]:
    # libpq would read a path as a socket on this machine, and a comma as a list of hosts.
    if not re.fullmatch(r"[A-Za-z0-9_.:-]+", host):
        raise Invalid("host", _("Give one host name or IP address, with nothing else."))
    return outbound.checked_host(host, "host")


def _certificates(pasted: str) -> bytes:
    """A form's field drops the line breaks of a file that is pasted into it."""
    bodies = re.findall(r"-----BEGIN CERTIFICATE-----([^-]+)-----END CERTIFICATE-----", pasted)
    try:
        loaded = [x509.load_der_x509_certificate(base64.b64decode(body)) for body in bodies]
    except ValueError:
        loaded = []
    if not loaded or "PRIVATE KEY" in pasted:
        raise Invalid(
            "authority", _("Paste certificates, each from BEGIN CERTIFICATE to its end, and no key.")
        )
    return b"".join(each.public_bytes(Encoding.PEM) for each in loaded)


def _check_port(port: str) -> None:
    if not (port.isascii() and port.isdecimal() and 0 < int(port) < 2**16):
        raise Invalid("port", _("Use a number from 1 to 65535."))


def _check_table(name: str) -> None:
    if not all(parts := name.split(".")) or len(parts) > 2:
        raise Invalid("table", _("Name a table, as table or as schema.table."))


SERVER = [
    Setting("host", gettext_lazy("Host"), is_address=True, check=_checked_addresses),
    Setting("port", gettext_lazy("Port"), default="5432", is_address=True, check=_check_port),
    Setting("database", gettext_lazy("Database")),
    Setting("user", gettext_lazy("User"), gettext_lazy("It needs SELECT, and DELETE for erasures.")),
    Setting("password", gettext_lazy("Password"), secret=True),
    Setting(
        "sslmode",
        gettext_lazy("TLS"),
        gettext_lazy("Only verify-full checks the server’s certificate."),
        "require",
        is_address=True,
        choices=("verify-full", "require", "disable"),
    ),
    Setting(
        "authority",
        gettext_lazy("Certificate authority, if private"),
        gettext_lazy(
            "In PEM, as RDS and Cloud SQL give it. With require, all but the host’s name is checked."
        ),
        required=False,
        is_address=True,
        check=_certificates,
    ),
]


def table_setting(default: str = "") -> Setting:
    return Setting("table", gettext_lazy("Table"), default=default, check=_check_table)


def table(settings: Settings) -> sql.Identifier:
    return sql.Identifier(*settings["table"].split("."))


@contextmanager
def transaction(settings: Settings, *, read_only: bool) -> Iterator[psycopg.Connection[Any]]:
    try:
        with (
            bounded(_TRANSACTION_SECONDS) as deadline,
            _authorities(settings) as trusted,
            _connect(settings, trusted) as connection,
        ):
            deadline.watch(connection.fileno())
            connection.read_only = read_only
            connection.execute(f"SET LOCAL statement_timeout = '{TIMEOUT_SECONDS}s'")
            # A policy that hid rows from this user would otherwise pass for "there are none".
            connection.execute("SET LOCAL row_security = off")
            yield connection
    except (errors.UndefinedTable, errors.InvalidSchemaName):
        raise Missing(_("It has no table of that name.")) from None
    except psycopg.Error as error:
        raise Unreachable(_explained(error)) from None


def try_deleting(settings: Settings) -> bool:
    """Planning a deletion checks all that running it would, and fires no trigger."""
    with transaction(settings, read_only=False) as connection:
        connection.execute(sql.SQL("EXPLAIN DELETE FROM {} WHERE false").format(table(settings)))
    return True


@contextmanager
def _authorities(settings: Settings) -> Iterator[str]:
    """Give the file of the authorities to trust. psycopg's own OpenSSL does not find those of the system."""
    if pasted := settings.get("authority"):
        with NamedTemporaryFile(buffering=0) as file:
            file.write(_certificates(pasted))
            yield file.name
    elif settings["sslmode"] == "verify-full":
        yield ssl.get_default_verify_paths().cafile or certifi.where()
    else:
        yield _NO_FILE


def _connect(settings: Settings, trusted: str) -> psycopg.Connection[Any]:
    try:
        addresses = _checked_addresses(settings["host"])
    except Invalid as refusal:
        raise Unreachable(refusal.message) from None
    return psycopg.connect(
        host=",".join([settings["host"]] * len(addresses)),
        hostaddr=",".join(addresses),  # those that were checked; the name is only for the certificate
        port=settings["port"],
        dbname=settings["database"],
        user=settings["user"],
        password=settings["password"],
        sslmode=settings["sslmode"],
        sslrootcert=trusted,
        # libpq would otherwise offer this server's own certificate and tickets to theirs.
        sslcert=_NO_FILE,
        gssencmode="disable",
        connect_timeout=5,
        tcp_user_timeout=TIMEOUT_SECONDS * 1000,
        application_name="memsteward",
        client_encoding="utf8",
    )


def _explained(error: psycopg.Error) -> str:
    """Postgres's own messages quote values."""
    if isinstance(error, errors.UndefinedColumn):
        return _("The table lacks one of the columns named.")
    if isinstance(error, errors.InsufficientPrivilege):
        return _("The user lacks a privilege on the table, or row security hides rows from it.")
    if isinstance(
        error, errors.FeatureNotSupported | errors.ObjectNotInPrerequisiteState | errors.WrongObjectType
    ):
        return _("Rows cannot be deleted there: it is a replica, or a view that is only for reading.")
    if isinstance(error, errors.ForeignKeyViolation):
        return _("Other rows refer to the person’s rows, so those cannot be deleted.")
    if isinstance(error, errors.QueryCanceled):
        return _("It did not answer in time. An index on the person’s id would help.")
    if error.sqlstate:
        return _("Postgres refused the statement (SQLSTATE %s).") % error.sqlstate
    if "authentication failed" in str(error):
        return _("It refused the user or the password.")
    if re.search(r"certificate verify failed|does not match host name", str(error)):
        return _("Its certificate is for another name, or from an authority that is not trusted here.")
    return _("It could not be reached. Check the host, the port, the database and TLS.")
