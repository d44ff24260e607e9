"""The site on loopback, in the test's own process and over its database, for clients that speak HTTP."""

import threading

import pytest
from django.core.handlers.wsgi import WSGIHandler
from django.core.servers.basehttp import ThreadedWSGIServer, WSGIRequestHandler


class Handler(WSGIRequestHandler):
    disable_nagle_algorithm = True  # headers and body are sent apart, which would cost each reply 40 ms

    def log_message(self, *args):
        pass


@pytest.fixture
def site(database, settings):
    """The site's URL. No worker runs: `work()` does the jobs."""
    with ThreadedWSGIServer(("127.0.0.1", 0), Handler) as server:
        server.set_app(WSGIHandler())
        settings.SITE_URL = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield settings.SITE_URL
        server.shutdown()
