"""Scheduled backups, round by round, with the clock moved in between."""

import os
import shutil
import sqlite3
import time
from contextlib import closing
from datetime import timedelta

import pytest

from governance import disk
from governance.vault import keys
from governance.vault.models import Key
from memories.models import Memory
from memories.search import cache
from memsteward.config import environment
from memsteward.config.environment import SetupError
from memsteward.operations.backups import (
    folder,
    restoring,
    rounds,
    saving,
    schedule,
    tables,
    tending,
    trial,
    vault_file,
)
from tests.world import ok
from workflows.compliance.requests import settings as desk

DAY = timedelta(days=1, minutes=1)


@pytest.fixture
def place(acme, tmp_path, monkeypatch):
    monkeypatch.setenv("MEMSTEWARD_BACKUP_DIR", str(tmp_path / "backups"))
    acme.agent.remember("Likes tea")
    yield tmp_path / "backups"
    folder.remember([])


@pytest.fixture
def quickly(monkeypatch):
    """For tests that make many backups, and are not about their trial."""
    monkeypatch.setattr(trial, "_load_aside", lambda backup: None)


def kept(place):
    return sorted(place.glob("memsteward-*.backup"))


def promise(world, days):
    ok(world.compliance.patch("/privacy-requests/settings", {"backup_days": days}))


def no_room(monkeypatch):
    monkeypatch.setattr(disk.Room, "spare", 0)


def alices_key(world):
    with world.entered():
        return Key.objects.get(id=Memory.objects.earliest("created_at").owner_id)


def test_a_round_makes_a_backup_that_restores_and_leaves_the_live_rows_alone(acme, place):
    report = rounds.run()
    assert (report.problem, report.is_checked, report.has_vault, report.days) == ("", True, True, 35)
    assert [each.stat().st_mode & 0o777 for each in (place, *place.iterdir())] == [0o700, 0o600, 0o600]
    assert tables.execute("SELECT FROM pg_class WHERE relpersistence = 't'") == []
    acme.agent.remember("Likes tea with milk")
    assert len(acme.agent.recalled("tea")) == 2

    (file,) = kept(place)
    restoring.restore(file)
    cache.clear()
    assert acme.agent.recalled("tea") == ["Likes tea"]


def test_one_is_made_each_day_and_a_missed_day_is_caught_up(place, clock, quickly):
    counts = []
    for pause in (timedelta(), timedelta(hours=23), timedelta(hours=2), 9 * DAY, timedelta(hours=1)):
        clock.shift(pause)
        counts.append(rounds.run().count)
    assert counts == [1, 1, 2, 3, 3]
    assert len(list(place.glob("*vault*"))) == 1


def test_the_shortest_promise_binds_and_a_longer_one_extends_nothing(acme, globex, place, clock, quickly):
    promise(acme, 90)
    promise(globex, 60)
    assert (rounds.run().days, rounds.run().shortest) == (60, "globex")
    promise(globex, 10)
    rounds.run()
    promise(globex, 60)
    rounds.run()
    clock.shift(timedelta(days=10, minutes=-5))
    tending.tend()
    assert len(kept(place)) == 1
    clock.shift(timedelta(minutes=6))
    tending.tend()
    assert kept(place) == []


def test_a_promise_that_stood_only_between_two_rounds_binds_the_backups_of_its_time(
    acme, place, clock, quickly
):
    rounds.run()
    (before,) = kept(place)
    promise(acme, 3)
    promise(acme, 35)
    clock.shift(DAY)
    assert rounds.run().count == 2
    clock.shift(4 * DAY)
    assert rounds.run().count == 2
    assert not any(each.name.startswith(before.name.partition("-until")[0]) for each in kept(place))


def test_no_days_chosen_alone_become_one_when_a_second_organisation_comes(acme, place, quickly, request):
    promise(acme, 0)
    request.getfixturevalue("globex")
    report = rounds.run()
    assert (report.count, report.days) == (1, 1)
    with acme.entered():
        assert desk.backup_days() == 1


def test_a_promise_of_no_days_keeps_none(acme, place, quickly):
    rounds.run()
    promise(acme, 0)
    assert (rounds.run().problem, kept(place)) == ("", [])


def test_old_ones_go_even_if_no_new_one_can_be_made(acme, place, clock, monkeypatch, quickly):
    rounds.run()
    no_room(monkeypatch)
    clock.shift(35 * DAY)
    assert "its disk is full, or would have been" in rounds.run().problem
    assert [each.name for each in place.iterdir() if "vault" not in each.name] == []
    (backup,) = [each for each in ok(acme.admin.get("/health"))["checks"] if each["check"] == "backup"]
    assert (backup["level"], backup["summary"]) == ("failing", "The last attempt failed. There is none.")


def test_only_its_own_files_are_ever_removed(place, clock, quickly):
    rounds.run()
    (ours,) = kept(place)
    installation = ours.name.split("-")[1]
    theirs = ["notes.txt", "vault.sqlite3", f"{ours.name}.keep", ours.name.replace(installation, "0" * 16)]
    for name in theirs:
        shutil.copy(ours, place / name)
    drafts = [place / f".{each.name}.a1b2c3d4" for each in (ours, *place.glob("memsteward-*-vault.sqlite3"))]
    for each in drafts:
        each.touch()
    clock.shift(36 * DAY)
    rounds.run()
    assert all((place / name).exists() for name in theirs)
    assert not any(each.exists() for each in [ours, *drafts])


@pytest.mark.parametrize("setting", ["none", "elsewhere"])
def test_a_folder_that_was_left_still_empties(setting, place, clock, monkeypatch, quickly):
    rounds.run()
    monkeypatch.chdir(place.parent)
    monkeypatch.setenv("MEMSTEWARD_BACKUP_DIR", setting)
    assert (rounds.run().count, len(kept(place))) == (int(setting != "none"), 1)
    clock.shift(36 * DAY)
    rounds.run()
    assert list(place.iterdir()) == []


def test_a_copy_of_the_data_folder_leaves_the_originals_backups_alone(place, tmp_path, monkeypatch, quickly):
    rounds.run()
    shutil.copy(environment.data_dir() / "backup-folders.json", tmp_path)
    with monkeypatch.context() as patch:
        patch.setenv("MEMSTEWARD_DATA_DIR", str(tmp_path))
        assert folder.used() == []
    assert [each.path for each in folder.used()] == [place]


def test_a_disk_that_is_not_mounted_is_not_stood_in_for(place, monkeypatch):
    monkeypatch.setenv("MEMSTEWARD_BACKUP_DIR", str(place / "mount" / "backups"))
    assert "cannot be used: No such file or directory" in rounds.run().problem
    assert not place.exists()


@pytest.mark.parametrize("has_room", [True, False])
def test_a_destroyed_key_leaves_the_vaults_copy_at_the_next_look(has_room, acme, place, monkeypatch, quickly):
    rounds.run()
    (copy,), key = place.glob("*vault*"), alices_key(acme)
    assert bytes(key.wrapped) in copy.read_bytes()
    keys.destroy(key.id)
    if not has_room:
        no_room(monkeypatch)
    assert bool(tending.tend()) != has_room
    assert not any(bytes(key.wrapped) in each.read_bytes() for each in place.iterdir())
    assert vault_file.has_keys(copy)


def test_other_changes_reach_the_vaults_copy_once_it_is_stale(acme, place, quickly):
    rounds.run()
    (copy,) = place.glob("*vault*")
    ok(acme.agent.delete(f"/memories/{acme.agent.remember('Likes scones')}"))
    before = copy.read_bytes()
    earlier = time.time() - vault_file.STALE_SECONDS - 1
    os.utime(copy, (earlier, earlier))
    assert tending.tend() == []
    assert copy.read_bytes() != before


def test_a_damaged_copy_of_the_vault_is_made_anew(place, quickly):
    rounds.run()
    (copy,) = place.glob("*vault*")
    copy.write_bytes(b"damage" + copy.read_bytes()[6:])
    assert tending.tend() == []
    assert vault_file.has_keys(copy)


@pytest.mark.parametrize("is_older", [True, False])
def test_an_older_or_another_vault_does_not_replace_the_copy(is_older, acme, place, clock, quickly):
    rounds.run()
    (copy,), key = place.glob("*vault*"), alices_key(acme)
    if is_older:
        key.delete()
    else:
        Key.objects.update(created_at=key.created_at + DAY)
    clock.shift(DAY)
    assert "is older than its copy" in rounds.run().problem
    assert bytes(key.wrapped) in copy.read_bytes()
    assert len(kept(place)) == 1


def test_a_database_that_cannot_be_read_is_reported_and_leaves_no_file(place, monkeypatch):
    monkeypatch.setattr(tables, "ours", lambda: {"governance_missing": ["id"]})
    assert rounds.run().problem == "The database could not be read (UndefinedTable)."
    assert list(place.iterdir()) == []


def test_a_backup_whose_rows_do_not_load_is_not_kept(place, monkeypatch):
    monkeypatch.setattr(tables, "SHORT_LIVED", tables.SHORT_LIVED | {"governance_owner"})
    assert "Its rows do not load (ForeignKeyViolation)" in rounds.run().problem
    assert kept(place) == []


@pytest.mark.parametrize("damage", ["UPDATE vault_key SET wrapped = zeroblob(80)", "DELETE FROM vault_key"])
def test_the_trial_notices_a_vault_that_does_not_fit(damage, place, tmp_path):
    file, vault = tmp_path / "backup", tmp_path / "vault"
    saving.back_up(file)
    saving.back_up_vault(vault)
    with closing(sqlite3.connect(vault)) as copied, copied:
        copied.execute(damage)
    with pytest.raises(SetupError, match="The vault that goes with it"):
        trial.try_out(file, saving.marking_key(), vault)


def test_without_room_for_a_trial_the_backup_is_kept_and_not_called_checked(acme, place, monkeypatch):
    monkeypatch.setattr(trial, "room_needed", lambda: disk.room(place).total)
    assert not rounds.run().is_checked
    assert kept(place)[0].name.endswith("-unchecked.backup")
    assert "It could not be tried out." in ok(acme.admin.get("/health"))["checks"][-1]["summary"]


def test_one_organisation_cannot_leave_another_without_backups(acme, globex):
    assert acme.compliance.patch("/privacy-requests/settings", {"backup_days": 0}).status_code == 400
    ok(acme.compliance.patch("/privacy-requests/settings", {"backup_days": 1}))


def test_a_trial_that_was_cut_off_is_made_in_the_next_round(place, quickly, monkeypatch):
    with monkeypatch.context() as patched:
        patched.setattr(rounds, "_tried", lambda *arguments: False)
        assert not rounds.run().is_checked
    assert (rounds.run().is_checked, len(kept(place))) == (True, 1)


def test_a_data_folder_that_has_moved_tends_the_backups_that_came_along(tmp_path, monkeypatch):
    (old := tmp_path / "old").mkdir()
    monkeypatch.setenv("MEMSTEWARD_DATA_DIR", str(old))
    folder.remember([folder.Folder(old / "backups", "ours"), folder.Folder(tmp_path / "outside", "ours")])
    monkeypatch.setenv("MEMSTEWARD_DATA_DIR", str(old.rename(tmp_path / "new")))
    assert folder.used() == [folder.Folder(tmp_path / "new" / "backups", "ours")]


def test_the_copy_of_the_vault_is_tended_once_more_on_stopping(monkeypatch):
    tended = []
    monkeypatch.setattr(tending, "tend", lambda: tended.append(True) or [])
    with schedule.Schedule(0).running():
        assert tended == []
    assert tended == [True]
