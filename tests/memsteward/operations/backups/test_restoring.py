import zipfile
from datetime import datetime

import pytest
from django.core.management import call_command
from django.utils import timezone

from audit.vocabulary import Action
from governance.grants import trail
from governance.tenancy import INSTALLATION_ID
from governance.vault import keys
from governance.vault.models import JournalEntry, Key
from memories.models import Version
from memories.search import cache
from memsteward.config.environment import SetupError
from memsteward.operations.backups import archive, restoring, saving, tables
from tests.world import ok, work
from workflows.evidence import sealing


@pytest.fixture
def file(tmp_path):
    return tmp_path / "backup"


def restore(file):
    restored = restoring.restore(file)
    cache.clear()  # a real restore has new processes
    return restored


def rewritten(file, name, change):
    """A well-formed zip, in which one member differs."""
    copy = file.with_name("changed")
    with zipfile.ZipFile(file) as original, zipfile.ZipFile(copy, "w") as changed:
        for each in original.namelist():
            changed.writestr(each, change(original.read(each)) if each == name else original.read(each))
    return copy.read_bytes()


def test_a_restore_brings_back_the_rows_and_none_of_what_was_taken_away(acme, file):
    deleted, _kept = (acme.agent.remember(f"Likes tea {n}") for n in range(2))
    acme.agent.remember("Likes tea, by invoice", purpose="billing")
    key, portal = acme.key(), acme.portal()
    saving.back_up(file)
    assert file.stat().st_mode & 0o777 == 0o600
    with zipfile.ZipFile(file) as zipped:
        assert not any(b"Likes tea" in zipped.read(name) or "pgmq" in name for name in zipped.namelist())
    ok(acme.agent.delete(f"/memories/{deleted}"))
    ok(acme.agent.post("/consents", {"subject": "alice", "purpose": "billing", "granted": False}))
    ok(acme.admin.post(f"/keys/{acme.admin.results('/keys')[0]['id']}/revoke"))
    acme.agent.remember("Likes tea, since yesterday")
    sealing.seal(acme.id)

    assert restore(file).replayed >= 4

    assert acme.agent.recalled("tea") == ["Likes tea 1"]
    assert acme.agent.write("Pays by card", purpose="billing").status_code == 422
    assert key.get("/memories", subject="alice").status_code == 401
    assert portal.get("/portal/").status_code != 200
    assert len(acme.events(action="database.restored")) == 1
    (restart,) = acme.events(action=Action.LOG_RESTARTED)
    assert restart["result"] == "restored"
    (kept,) = acme.agent.results("/memories", subject="alice", purpose="personalization")
    with acme.entered():
        assert trail.has_gaps_since(datetime.fromisoformat(kept["created_at"]))
        assert not trail.has_gaps_since(timezone.now())
    assert acme.agent.write("Likes scones").status_code == 201


@pytest.mark.slow
def test_erasures_holds_and_a_return_outlast_an_older_backup_and_then_a_newer_one(acme, desk, file):
    acme.agent.remember("Lives in Lisbon")
    held = acme.agent.remember("Owes for an order", "bob")
    saving.back_up(file)
    hold = ok(acme.compliance.post("/holds", {"subject": "bob", "memories": [held], "reason": "A dispute"}))
    requests = [desk.run("erasure", each) for each in ("alice", "bob")]
    ok(acme.agent.post("/consents", {"subject": "alice", "purpose": "billing", "granted": False}))
    acme.agent.remember("Lives in Porto")
    acme.agent.remember("Likes tea", "nia")
    desk.run("restriction", "nia")
    saving.back_up(newer := file.with_name("newer"))

    for backup, lives in ((file, []), (newer, ["Lives in Porto"])):
        restore(backup)
        assert (acme.agent.recalled("Lives"), acme.agent.recalled("order", "bob")) == (lives, [])
        assert acme.agent.write("Pays by card", purpose="billing").status_code == 422
        assert acme.agent.write("Likes scones", "nia").status_code == 422
        work()
        assert [desk.read(each)["status"] for each in requests] == ["completed", "waiting"]
        with acme.entered():
            assert Version.objects.get(memory_id=held).content.text == "Owes for an order"

    ok(acme.compliance.post(f"/holds/{hold['id']}/release", {"reason": "Settled"}))
    work()
    assert desk.read(requests[1])["status"] == "completed"


def test_a_bad_file_is_refused_before_anything_is_touched(acme, file):
    acme.agent.remember("Lives in Lisbon")
    saving.back_up(file)
    whole = file.read_bytes()
    acme.agent.remember("Plays the oboe")
    middle = whole.index(b"tables/memories_version") + 200
    for content, complaint in [
        (b"", "damaged"),
        (b"-- PostgreSQL database dump", "damaged"),
        (whole[: len(whole) // 2], "damaged"),
        (whole[:middle] + bytes([whole[middle] ^ 1]) + whole[middle + 1 :], "damaged"),
        (rewritten(file, "tables/governance_apikey", lambda rows: rows[:-3] + b"x" + rows[-2:]), "damaged"),
        (rewritten(file, "manifest.json", lambda text: text.replace(b"taken_at", b"taken_on")), "damaged"),
        (rewritten(file, "memsteward-backup.json", lambda text: b"[]"), "damaged"),
        (rewritten(file, "memsteward-backup.json", lambda text: text.replace(b": 1,", b": 2,")), "newer"),
    ]:
        file.write_bytes(content)
        with pytest.raises(SetupError, match=complaint):
            restore(file)
    with pytest.raises(SetupError, match="cannot be read: No such file"):
        restore(file.with_name("missing"))

    file.write_bytes(whole)
    Key.objects.filter(id=keys.TenantKey.LOOKUP.id(INSTALLATION_ID)).delete()
    with pytest.raises(SetupError, match="no vault here"):
        restore(file)
    keys.create(INSTALLATION_ID, keys.TenantKey.LOOKUP.id(INSTALLATION_ID))
    with pytest.raises(SetupError, match="another installation"):
        restore(file)
    assert acme.agent.recalled("oboe") == ["Plays the oboe"]


def test_a_vault_from_a_newer_release_or_older_than_the_backup_is_refused(acme, file):
    ok(acme.agent.delete(f"/memories/{acme.agent.remember('Lives in Lisbon')}"))
    saving.back_up(file)
    JournalEntry.objects.update(kind="of.a_newer_release")
    with pytest.raises(SetupError, match="newer Memsteward wrote the journal"):
        restore(file)
    JournalEntry.objects.all().delete()
    with pytest.raises(SetupError, match="vault is older than this backup"):
        restore(file)


def test_a_restore_that_is_cut_short_loses_nothing(acme, file, monkeypatch):
    saving.back_up(file)
    acme.agent.remember("Plays the oboe")

    def interrupt():
        raise KeyboardInterrupt

    monkeypatch.setattr(tables, "advance_sequences", interrupt)
    with pytest.raises(KeyboardInterrupt):
        restore(file)
    assert acme.agent.recalled("oboe") == ["Plays the oboe"]


@pytest.mark.slow
def test_the_backup_of_an_older_release_is_brought_up_to_date(acme, file):
    acme.agent.remember("Lives in Lisbon")
    current = tables.applied_migrations()
    call_command("migrate", "sessions", "zero", database="owner", verbosity=0)
    call_command("migrate", "account", "0005", database="owner", verbosity=0)
    assert len(saving.back_up(file).migrations) < len(current) - 1
    call_command("migrate", verbosity=0)

    restore(file)

    assert tables.applied_migrations() == current
    assert acme.agent.recalled("Lisbon") == ["Lives in Lisbon"]
    assert acme.console("admin").get("/console/").status_code == 200


def test_a_backup_replaces_an_earlier_one_and_nothing_else(acme, file):
    saving.back_up(file)
    saving.back_up(file)
    assert archive.is_backup(file)
    file.write_text("the master key")
    with pytest.raises(SetupError, match="not an earlier backup"):
        saving.back_up(file)
    with pytest.raises(SetupError, match="cannot be written: No such file"):
        saving.back_up(file.with_name("nowhere") / "backup")
    assert [(each.name, each.read_text()) for each in file.parent.iterdir()] == [("backup", "the master key")]
