import base64
import io
import json
import zipfile

import pytest

from governance.vault import keys
from memsteward.config import environment
from memsteward.operations.drill import planting, rehearsal
from memsteward.operations.drill.searching import Searcher
from tests.memsteward.operations.local.running import Operator
from workflows.compliance.erasure import rows, steps


def test_the_search_reads_what_a_living_key_opens_however_it_is_wrapped(acme):
    marker, cipher = planting.new_marker(), keys.cipher(acme.id)
    sealed = cipher.encrypt(f"A cat called {marker}".encode(), b"anywhere")
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as zipped:
        zipped.writestr("page.html", f"<p>{marker}</p>" + " " * 500)
    hidden = [
        b"a dead row" + sealed + b"and the next one",
        cipher.encrypt(json.dumps({"row": sealed.hex()}).encode(), b"the journal"),
        cipher.encrypt(packed.getvalue(), b"a package"),
        *(cipher.encrypt(base64.b64encode(b"." * shift + marker.encode()), b"") for shift in range(3)),
    ]
    assert [Searcher().count(each, marker, planting.new_marker()) for each in hidden] == [[1, 0]] * len(
        hidden
    )

    keys.destroy(acme.id)
    assert [Searcher().count(each, marker) for each in hidden] == [[0]] * len(hidden)


@pytest.mark.slow
def test_the_command_passes_and_leaves_the_real_installation_alone(tmp_path):
    real = {"DATABASE_URL": "not even a URL", "MEMSTEWARD_MASTER_KEY": "nor a key"}
    printed = Operator(tmp_path / "real", env=real).run("drill").stdout
    assert printed.endswith("PASSED: the erased person was found nowhere.\n")
    assert "memories.Version" in printed
    assert not (tmp_path / "real").exists()


@pytest.mark.slow
def test_it_fails_when_a_store_is_left_out_of_the_erasure_or_of_the_planting(database, monkeypatch):
    kept_back = [store for store in rows.stores() if store.label != "workflows.Copy"]
    monkeypatch.setattr(rows, "stores", lambda: kept_back)
    monkeypatch.setattr("workflows.compliance.stores.settling.drop_spent_copies", lambda: None)
    monkeypatch.setattr(steps, "drop_person", lambda *args: 0)
    monkeypatch.setattr(planting, "_thread", lambda *args: None)

    report = rehearsal.rehearse(environment.data_dir())

    assert not report.passed
    assert {each.label: each.verdict for each in report.stores if each.verdict != "gone"} == {
        "workflows.Copy": "ROWS LEFT",
        **dict.fromkeys(("workflows.Import", "workflows.ImportPage"), "STILL READABLE"),
        **dict.fromkeys(
            ("workflows.Thread", "workflows.ThreadCheckpoint", "workflows.ThreadWrite"), "NOT PLANTED"
        ),
    }
    assert any("It is in:" in failure and "old.backup" in failure for failure in report.failures)
