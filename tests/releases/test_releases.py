"""Data stored by each release opens whole in this one. Never change a release's folder."""

import shutil
from pathlib import Path

import pytest

from tests.memsteward.operations.local.running import Operator

HERE = Path(__file__).parent


@pytest.mark.slow
@pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])
def test_stored_data_opens_whole(release, tmp_path):
    stored, operator = HERE / release, Operator(tmp_path / "data", cwd=HERE.parent.parent)
    operator.folder.mkdir(mode=0o700)
    for name in ("master.key", "vault.sqlite3"):
        shutil.copy(stored / name, operator.folder)
    operator.run("restore", stored / "database.backup")
    script = f"from tests.releases.contents import check; check({str(stored)!r})"
    assert "It opens whole." in operator.run("shell", "-c", script).stdout
