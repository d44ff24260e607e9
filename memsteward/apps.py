import os

from django.apps import AppConfig
from django.conf import settings


class SiteConfig(AppConfig):
    name = "memsteward"

    def ready(self) -> None:
        import memsteward.accounts.journalling
        import memsteward.accounts.signals
        import memsteward.celery

        # The Postgres broker drops the URL's TLS options, but its connections heed libpq's variables.
        options = settings.DATABASES["default"]["OPTIONS"]
        for name in ("sslmode", "sslrootcert", "sslcert", "sslkey"):
            if name in options:
                os.environ.setdefault(f"PG{name.upper()}", options[name])
