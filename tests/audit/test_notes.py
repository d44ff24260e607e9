import base64

import pytest

from audit.checkpoints import Checkpoint
from audit.notes import Signer, Unverified, Verifier

SIGNER, OTHER = Signer("example.com/log", bytes(32)), Signer("example.com/log", bytes(31) + b"\x01")
CHECKPOINT = Checkpoint("example.com/log", 7, bytes(range(32)))
NOTE = CHECKPOINT.signed(SIGNER)


def test_the_example_of_the_specification_verifies():
    key = "example.com/foo+530d903a+AekyeRrm56hApGFkyQR4ZCbV54Id2LKaANYcrnKv3U2k"
    signature = "Uw2QOkn8srV1yJGh2VYRlL1Tnagv1YEq6TfXppzi2ONncAlTgK7Ztg1ERYNZXsYjOBH3mFXmRKuwHjG1Yu72IneyaQM="
    text = "This is an example message.\n"
    assert Verifier.parse(key).open(f"{text}\n— example.com/foo {signature}\n") == text
    assert str(Verifier.parse(key)) == key


def test_a_checkpoint_is_three_lines_and_may_be_cosigned():
    assert NOTE.split("\n")[:4] == ["example.com/log", "7", base64.b64encode(CHECKPOINT.root).decode(), ""]
    cosigned = NOTE + CHECKPOINT.signed(OTHER).rpartition("\n\n")[2]
    assert (
        Checkpoint.open(cosigned, SIGNER.verifier) == Checkpoint.open(cosigned, OTHER.verifier) == CHECKPOINT
    )


@pytest.mark.parametrize(
    ("note", "why"),
    [
        (NOTE.replace("\n7\n", "\n8\n"), "does not match"),
        (CHECKPOINT.signed(OTHER), "no signature of this key"),
        (NOTE.replace("—", "-"), "not a signed note"),
        (NOTE.rpartition("\n\n")[0] + "\n\n", "not a signed note"),
        (SIGNER.sign("example.com/log\n07\nAAAA\n"), "not a checkpoint"),
    ],
)
def test_what_was_not_signed_as_a_checkpoint_is_refused(note, why):
    with pytest.raises(Unverified, match=why):
        Checkpoint.open(note, SIGNER.verifier)


def test_a_damaged_key_is_refused():
    with pytest.raises(Unverified, match="damaged"):
        Verifier.parse(str(SIGNER.verifier).replace("/log", "/lag"))
