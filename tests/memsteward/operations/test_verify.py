"""`memsteward audit verify`, on a log that is made here without a database."""

import gzip
import json
import subprocess
import sys

import pytest

from audit import merkle, records
from audit.checkpoints import Checkpoint
from audit.notes import Signer
from audit.proofs import Consistency, Inclusion
from audit.verifier.lines import EXPORT, End, Entry, Header, Manifest, Signed
from memsteward.operations import verify as command

SIGNER = Signer("memsteward/test", bytes(32))
ORIGIN = SIGNER.verifier.name
EVENTS = [
    {"event_id": f"e{n}", "action": "memory.used", "timestamp": "2027-01-01T00:00:00Z"} for n in range(4)
]
HASHES = [merkle.leaf_hash(records.canonical(event)) for event in EVENTS]
OLDER, LATEST = (Checkpoint(ORIGIN, size, merkle.root_of(HASHES[:size])).signed(SIGNER) for size in (2, 4))


def export():
    entries = [
        Entry(ORIGIN, n, f"e{n}", HASHES[n], records.stamp(ORIGIN, n, HASHES[n]), EVENTS[n]) for n in range(4)
    ]
    lines = [
        Header(str(SIGNER.verifier), True, "2027-01-02T00:00:00Z", {}),
        *entries[:2],
        Signed(OLDER),
        *entries[2:],
        Signed(LATEST),
    ]
    manifest = Manifest()
    for line in lines:
        manifest.add(line)
    lines.append(End(records.statement(SIGNER, EXPORT, **manifest.claims)))
    return [json.dumps(line.as_json()) + "\n" for line in lines]


LINES = export()


@pytest.fixture
def verify(tmp_path, capsys):
    def verify(text, older=None, key=str(SIGNER.verifier), save=str.encode):
        given = {"file": "".join(text), "key": key, "checkpoint": older}
        for name, content in given.items():
            (tmp_path / name).write_bytes(save(content or ""))
        options = [f"--{name}={tmp_path / name}" for name in ("key", "checkpoint") if given[name]]
        status = command.main(["verify", str(tmp_path / "file"), *options])
        return status, "".join(capsys.readouterr())

    return verify


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: text.encode("utf-16-be"),
        lambda text: text.encode("cp1252"),
        lambda text: text.encode().decode("cp437").encode("utf-16"),
        lambda text: f"\n\n{text.replace(chr(10), '  ' + chr(10))}\n".encode(),
        lambda text: text.rstrip().encode(),
        lambda text: gzip.compress(text.encode()),
    ],
)
def test_files_verify_however_they_were_saved(verify, save):
    assert verify(LINES, OLDER, save=save) == verify(LINES, OLDER)
    assert verify(LINES, OLDER)[1].endswith("It agrees with your checkpoint of 2 entries.\n")


@pytest.mark.parametrize(
    ("lines", "said"),
    [
        (
            [line.replace("used", "read") if "e2" in line else line for line in LINES],
            "Event e2, entry 2, has been",
        ),
        (LINES[:4] + LINES[5:], "Entry 2 is missing"),
        ([*LINES[:4], LINES[5], LINES[4], *LINES[6:]], "Entry 2 is missing, or out of order"),
        (LINES[:4], "cut short: it stops after entry 1"),
        (LINES[:4] + LINES[-1:], "added, changed or removed"),
        (LINES[:6] + LINES[-1:], "entries from 2 on have no checkpoint"),
        ([*LINES[:4], LINES[4][:40]], "Line 5: It is not JSON"),
        (
            [line.replace('{"event_id"', '{"action": "x", "event_id"') for line in LINES],
            "one name two values",
        ),
        (
            [
                line.replace('"event_id": "e2", "event"', '"event_id": "\\u001b[2J", "event"')
                for line in LINES
            ],
            "?[2J",
        ),
        (LINES[1:], "header, is missing"),
        (LINES + LINES, "one export at a time"),
    ],
)
def test_a_changed_export_fails_and_says_where(verify, lines, said):
    status, output = verify(lines)
    assert status == command.FAILED
    assert said in output


def test_proofs_and_checkpoints_verify_alone(verify):
    right = merkle.root_of(HASHES[2:])
    inclusion = Inclusion(records.canonical(EVENTS[1]), 1, [HASHES[0], right], LATEST).as_json()
    assert verify(json.dumps(inclusion, indent=2))[1].startswith("Verified. Event e1")
    assert verify(json.dumps(inclusion | {"index": 0}))[0] == command.FAILED
    pushed = json.dumps({"type": "audit.checkpoint", "data": {"checkpoint": OLDER}})
    assert verify(json.dumps(Consistency(2, [right], LATEST).as_json()), pushed)[0] == command.VERIFIED
    assert verify(json.dumps(Consistency(2, [HASHES[0]], LATEST).as_json()), OLDER)[0] == command.FAILED
    assert [verify(note)[0] for note in (LATEST, LATEST.replace("\n4\n", "\n5\n"))] == [0, 1]


def test_what_cannot_be_checked_is_told_apart_from_what_fails(verify):
    stranger = Signer("memsteward/other", bytes(32))
    for (status, output), said in [
        (verify(""), "is empty"),
        (verify("schema_version,event_id\n1,e0\n"), "CSV and OCSF exports cannot be verified"),
        (verify('{"class_uid":6003,"resources":[{"type":"memory"}]}\n' * 2), "CSV and OCSF"),
        (verify(LINES, key="msk_1234"), "--key: This is not a verifier key"),
        (verify(LINES, Checkpoint(ORIGIN, 1, HASHES[0]).signed(stranger)), "no signature of this key"),
        (verify(LINES, save=lambda text: gzip.compress(text.encode())[:-9]), "damaged archive"),
    ]:
        assert (status, said in output) == (command.UNUSABLE, True), output
    assert "another organisation's key" in verify(LINES, key=str(stranger.verifier))[1]


def test_the_command_needs_no_settings_and_leaves_nothing_behind(tmp_path):
    (tmp_path / "log.jsonl").write_text("".join(LINES))
    arguments = ["audit", "verify", tmp_path / "log.jsonl", "--key", str(SIGNER.verifier)]
    environment = {"MEMSTEWARD_DATA_DIR": str(tmp_path / "data"), "DATABASE_URL": "nonsense"}
    done = subprocess.run(
        [sys.executable, "-m", "memsteward", *arguments], env=environment, capture_output=True
    )
    assert (done.returncode, done.stdout[:23]) == (0, b"Verified. The whole log")
    assert not (tmp_path / "data").exists()
