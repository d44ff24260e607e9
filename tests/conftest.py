"""Tests run against a private Postgres as the app's own role, and really commit.

Wrapping each test in a transaction would hide what they are here to check: row security, locks, and what
survives a rollback. So every table is emptied after each test instead.
"""

import gc
import os
import tempfile
from contextlib import ExitStack

import django

from memsteward.operations.local import installation
from tests.memsteward.operations.local.running import clean_environment


def pytest_configure(config):
    if config.option.numprocesses and not hasattr(config, "workerinput"):
        return  # this process only hands out tests; each of its workers opens an installation of its own
    gc.set_threshold(100_000)  # migrating and importing would spend much of their time in the collector
    stack = ExitStack()
    config.add_cleanup(stack.close)
    for name in os.environ.keys() - clean_environment().keys() - {"MEMSTEWARD_TEST_BROWSER"}:
        del os.environ[name]
    os.environ["MEMSTEWARD_DATA_DIR"] = stack.enter_context(tempfile.TemporaryDirectory(prefix="memsteward-"))
    os.environ["DJANGO_SETTINGS_MODULE"] = "memsteward.settings"
    stack.enter_context(installation.opened(durable=False))
    django.setup()
    # The fixtures import models, so they can be loaded only now.
    config.pluginmanager.import_plugin("tests.fixtures")
    config.pluginmanager.import_plugin("tests.mail_server")
    config.pluginmanager.import_plugin("tests.model_server")
    config.pluginmanager.import_plugin("tests.live_site")
    config.pluginmanager.import_plugin("tests.replays")
