import copy
import os
import shutil

import pytest
import time_machine
from django.core.management import call_command
from django.utils import timezone
from playwright.sync_api import sync_playwright

from governance.vault import keys
from memories.language import encoder, encoder_files
from memories.search import cache
from tests import tables
from tests.workflows.compliance.privacy.desk import Desk
from tests.world import World


@pytest.fixture(scope="session")
def django_db_setup(django_db_blocker):
    with django_db_blocker.unblock():
        call_command("migrate", verbosity=0)


@pytest.fixture(scope="session", autouse=True)
def prepared_encoder():
    encoder_files.prepare()


@pytest.fixture
def no_encoder(monkeypatch):
    """Its `undo()` brings the encoder back."""
    with monkeypatch.context() as patch:
        patch.setattr(encoder, "load", lambda download=False: None)
        yield patch


@pytest.fixture
def database(django_db_setup, django_db_blocker, settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    settings.WHITENOISE_AUTOREFRESH = True  # or each client would list the static files anew
    with django_db_blocker.unblock():
        yield
        tables.empty()
        keys.cipher.cache_clear()
        cache.clear()


@pytest.fixture(scope="session")
def saved_acme(django_db_setup, django_db_blocker):
    """Provisioning takes longer than most tests do, so it is done once and its rows are copied."""
    with django_db_blocker.unblock():
        world, rows = World("acme"), tables.save()
        tables.empty()
    return world, rows


@pytest.fixture
def acme(database, saved_acme):
    world, rows = saved_acme
    tables.fill(rows)
    return copy.copy(world)


@pytest.fixture
def globex(database):
    return World("globex")


@pytest.fixture
def desk(acme):
    return Desk(acme)


@pytest.fixture
def clock():
    with time_machine.travel(timezone.now()) as traveller:
        yield traveller


@pytest.fixture
def browser(monkeypatch):
    # Playwright's event loop runs in the test's thread, which Django takes for async code.
    monkeypatch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
    names = os.environ.get("MEMSTEWARD_TEST_BROWSER"), "chromium", "chromium-browser", "google-chrome"
    program = next(filter(None, (shutil.which(name) for name in names if name)), None)
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=program)
        yield launched
        launched.close()
