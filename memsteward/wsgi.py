import os

from django.core.wsgi import get_wsgi_application
from django.db import connections

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "memsteward.settings")
application = get_wsgi_application()


def _get_ready() -> None:
    from governance.outbound.bounds import lines
    from memories import screening
    from memories.language import embedding
    from memsteward.operations import gunicorn_settings, preflight

    lines.most = gunicorn_settings.threads // 2
    preflight.run()
    connections.close_all()
    # Spare the first request the loading of the model and the compiling of the rules.
    embedding.load()
    screening.screen("Ready")


_get_ready()
