"""An erasure receipt as it is handed out, and its check, which needs nothing but the verifier key.

It is a signed note of two lines: a heading, and a JSON document that includes the proof of the erasure's
event in the audit log. This module runs without Django.
"""

import json
from typing import Any

import rfc8785

from audit.notes import Signer, Unverified, Verifier, split
from audit.proofs import Inclusion

HEADING = "memsteward erasure receipt v1"
_KEPT_AS = {"undecided_memory": "Undecided"}


def sign(document: dict[str, Any], signer: Signer) -> str:
    return signer.sign(f"{HEADING}\n{rfc8785.dumps(document).decode()}\n")


def is_receipt(note: str) -> bool:
    return _as_signed(note).startswith(HEADING + "\n")


def read(note: str) -> dict[str, Any]:
    """Return the document, unchecked."""
    return _document(split(note)[0])


def check(note: str, key: Verifier) -> list[str]:
    """Return what the receipt says, as lines to print, if it is signed and its event is in the log."""
    receipt = _document(key.open(_as_signed(note)))
    event = Inclusion.from_json(receipt["proof"]).verify(key)
    final = receipt["status"] == "completed"
    if event["resource_id"] != receipt["request_id"] or (final and event["action"] != "subject.erased"):
        raise Unverified("The proof is of another event than this erasure.")
    erased = ", ".join(
        f"{name.replace('_', ' ')} ({count:,})" for name, count in receipt["erased"].items() if count
    )
    destroyed = receipt["key_destroyed_at"]
    return [
        f"It is signed by {key.name}, and its event is entry {receipt['proof']['index']} of the log.",
        f"Request {receipt['reference']} to {receipt['organisation']}, as of {receipt['issued_at']}: "
        + ("completed." if final else "NOT completed yet."),
        f"Erased: {erased or 'nothing in Memsteward itself'}.",
        *([f"The key to the person’s own data was destroyed at {destroyed}."] if destroyed else []),
        *(f"{_KEPT_AS.get(each['kind'], 'Kept')}: {each['sentence']}" for each in receipt["retained"]),
        *(f"Outside, in {each['connection']}: {each['sentence']}" for each in receipt["outside_stores"]),
        *(f"Not reached: {sentence}" for sentence in receipt["beyond_reach"]),
        receipt["backups"]["sentence"],
    ]


def _as_signed(note: str) -> str:
    """Undo what saving the file in an editor, or mailing it, may have done."""
    return note.removeprefix("\ufeff").replace("\r\n", "\n").strip() + "\n"


def _document(text: str) -> dict[str, Any]:
    heading, _newline, body = text.partition("\n")
    if heading != HEADING:
        raise Unverified("It is not an erasure receipt.")
    document: dict[str, Any] = json.loads(body)
    return document
