import gc
import os
from importlib import import_module

from django.conf import settings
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
    # Spare the first request the loading of the model and the views, and the compiling of the rules.
    embedding.load()
    import_module(settings.ROOT_URLCONF)
    screening.screen("Ready")
    gc.freeze()  # or some requests would wait while the collector walks through the whole program


_get_ready()
