import os

import pytest

from tests.memsteward.operations.local.running import clean_environment


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """A data folder that does not exist yet, in place of the installation that other tests share."""
    for name in os.environ.keys() - clean_environment().keys():
        monkeypatch.delenv(name)
    path = tmp_path / "a long name, with spaces, " / ("x" * 100) / "data"
    monkeypatch.setenv("MEMSTEWARD_DATA_DIR", str(path))
    return path
