import base64
import sqlite3

import pytest

from governance.vault import keys
from governance.vault.models import Key
from memsteward.config import environment
from memsteward.config.environment import SetupError
from memsteward.operations import preflight
from memsteward.operations.backups import rotation, saving
from memsteward.operations.backups.archive import opened
from memsteward.operations.local import private_files


@pytest.fixture
def old_key(acme, settings):
    """The test process's installation gets its key back afterwards."""
    settings.MASTER_KEY = original = settings.MASTER_KEY
    acme.agent.remember("Lives in Lisbon")
    yield original
    environment.next_master_key_file().unlink(missing_ok=True)
    private_files.write(environment.master_key_file(), base64.b64encode(original).decode())


def start_with(key, settings):
    settings.MASTER_KEY = key
    keys.cipher.cache_clear()
    preflight.run()


def test_only_the_new_key_opens_the_vault_and_backups_stay_good(acme, old_key, settings, tmp_path):
    saving.back_up(tmp_path / "backup")
    old_wrappings = [bytes(each) for each in Key.objects.values_list("wrapped", flat=True)]

    assert rotation.rotate() == len(old_wrappings)

    assert not any(each in environment.vault_file().read_bytes() for each in old_wrappings)
    with pytest.raises(SetupError, match="does not open the vault"):
        start_with(old_key, settings)
    start_with(environment.master_key(), settings)
    assert [each["text"] for each in acme.agent.results("/memories", subject="alice")] == ["Lives in Lisbon"]
    with opened(tmp_path / "backup", saving.installation_key()) as backup:
        assert backup.manifest.members


def test_a_rotation_that_is_cut_short_is_finished_by_the_next(old_key, settings, monkeypatch, tmp_path):
    move = private_files.move

    def die_at_the_last_step(source, target):
        if target == environment.master_key_file():
            raise KeyboardInterrupt
        move(source, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        patch.setattr(private_files, "move", die_at_the_last_step)
        rotation.rotate()
    with pytest.raises(SetupError, match="rotation was cut short"):
        start_with(environment.master_key(), settings)
    with pytest.raises(SetupError, match="Finish it first"):
        rotation.rotate(tmp_path / "another")

    assert rotation.rotate() == 0

    start_with(environment.master_key(), settings)
    assert environment.master_key() != old_key


def test_a_key_from_the_environment_is_replaced_by_one_in_a_file(old_key, settings, monkeypatch, tmp_path):
    monkeypatch.setenv("MEMSTEWARD_MASTER_KEY", base64.b64encode(old_key).decode())
    file = tmp_path / "new.key"
    with pytest.raises(SetupError, match="--new-key"):
        rotation.rotate()
    file.write_text("hunter2")
    with pytest.raises(SetupError, match="is not a master key"):
        rotation.rotate(file)
    file.unlink()
    settings.MASTER_KEY = bytes(32)
    with pytest.raises(SetupError, match="left as it was"):
        rotation.rotate(file)
    start_with(old_key, settings)

    assert rotation.rotate(file)

    start_with(base64.b64decode(file.read_text()), settings)


def test_a_copy_of_the_vault_replaces_only_an_earlier_copy(acme, tmp_path):
    file = tmp_path / "vault copy?"
    saving.back_up_vault(file)
    acme.agent.remember("Lives in Lisbon", "nia")
    saving.back_up_vault(file)
    assert sqlite3.connect(file).execute("SELECT count(*) FROM vault_key").fetchone() == (
        Key.objects.count(),
    )
    for precious in (environment.vault_file(), environment.master_key_file()):
        with pytest.raises(SetupError, match="Name another file"):
            saving.back_up_vault(precious)
