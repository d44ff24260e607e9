from typing import Any

from django.core.management import call_command
from django.core.management.commands import migrate
from django.db import DEFAULT_DB_ALIAS, connections

from governance.vault.router import OWNER, VAULT
from memsteward.operations import schema

_LOCK = 0x6D656D73


class Command(migrate.Command):
    help = "Brings the main database, the vault and the broker up to date."

    def handle(self, *args: Any, **options: Any) -> None:
        if options["database"] != DEFAULT_DB_ALIAS:
            super().handle(*args, **options)
            return
        with connections[OWNER].cursor() as cursor:
            cursor.execute("SELECT pg_advisory_lock(%s)", [_LOCK])
        try:
            schema.check_broker()
            for alias in (OWNER, VAULT):
                # With nothing to apply or to say, Django would still spend seconds building every model.
                if options["verbosity"] or options["app_label"] or not schema.is_current(alias):
                    super().handle(*args, **options | {"database": alias})
            if not (options["plan"] or options["check_unapplied"] or options["app_label"]):
                call_command("createcachetable", database=OWNER, verbosity=0)
                schema.install_broker()
                schema.grant_app_privileges()
        finally:
            connections[OWNER].close()
