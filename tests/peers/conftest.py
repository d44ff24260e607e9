"""Tests with the other side's real packages. Nothing may leave the machine, so their telemetry is off."""

import os
import tempfile

import pytest

_MEM0_FOLDER = tempfile.TemporaryDirectory(prefix="mem0-")
os.environ.update(
    MEM0_TELEMETRY="False",
    MEM0_DIR=_MEM0_FOLDER.name,
    OPENAI_AGENTS_DISABLE_TRACING="1",
    LANGSMITH_TRACING="false",
    LANGCHAIN_TRACING_V2="false",
)


@pytest.fixture
def snippet(acme, site):
    """Return a snippet as the console shows it, with a working key."""
    from memsteward.console.governance.integrations import INTEGRATIONS

    return lambda file: next(each for each in INTEGRATIONS if each.file == file).code(site, acme.agent.key)
