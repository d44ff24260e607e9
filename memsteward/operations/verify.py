"""`memsteward audit verify`."""

import argparse
import sys
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

from audit.checkpoints import Checkpoint
from audit.notes import Unverified, Verifier
from audit.proofs import Consistency, Inclusion
from audit.verifier import exports, files
from audit.verifier.faults import Broken
from audit.verifier.files import Unreadable
from workflows.compliance.erasure import signed as receipts

VERIFIED, FAILED, UNUSABLE = 0, 1, 2


def main(arguments: Sequence[str]) -> int:
    options = _parser().parse_args(arguments)
    try:
        key = _key(options.key)
        report = verify(options.file, key, [_checkpoint(path, key) for path in options.checkpoint])
    except Unreadable as error:
        print(error, file=sys.stderr)
        return UNUSABLE
    except Broken as broken:
        _say(f"FAILED. {broken}", f"Origin: {broken.origin}")
        return FAILED
    except Unverified as error:
        _say(f"FAILED. {error}")
        return FAILED
    _say(f"Verified. {report[0]}", *report[1:])
    return VERIFIED


def verify(path: Path, key: Verifier, older: Sequence[Checkpoint] = ()) -> list[str]:
    """Return what has been shown to be true."""
    with files.opened(path) as text:
        read = _through_first_words(text)
        if not read:
            raise Unreadable(f"{path} is empty.")
        if _is_of_an_export(read[-1]):
            return _report(exports.check(files.export_lines(chain(read, text)), key, older), older)
        if not read[-1].lstrip().startswith(("{", "memsteward")):
            raise Unreadable(_NOT_EVIDENCE % path)
        return _verify_document(files.whole(chain(read, text)), key, older, path)


_NOT_EVIDENCE = (
    "%s is not a JSON Lines export, an evidence pack, a proof, a checkpoint or a receipt. "
    "CSV and OCSF exports cannot be verified."
)


def _through_first_words(text: Iterator[str]) -> list[str]:
    for empty, line in enumerate(text):
        if line.strip():
            return [""] * min(empty, 1000) + [line]
    return []


def _is_of_an_export(line: str) -> bool:
    try:
        value = files.from_json(line)
    except Unverified:
        return False
    return isinstance(value, dict) and "type" in value and "data" not in value


def _verify_document(text: str, key: Verifier, older: Sequence[Checkpoint], path: Path) -> list[str]:
    try:
        document = files.from_json(text) if text.startswith("{") else None
    except Unverified:
        raise Unreadable(f"{_NOT_EVIDENCE % path} It is not one valid JSON document.") from None
    if document and "old_size" in document:
        if not older:
            raise Unreadable(
                "A consistency proof starts from an older checkpoint. Give it with --checkpoint."
            )
        newer = [Consistency.from_json(document).verify(key, each) for each in older]
        return [
            f"The log has only grown since your checkpoint of {older[0].size:,} entries.",
            _tree(newer[0]),
        ]
    if older:
        raise Unreadable("--checkpoint goes with an export or a consistency proof.")
    if document and "leaf" in document:
        proof = Inclusion.from_json(document)
        event = proof.verify(key)
        proven = (
            f"Event {event['event_id']} ({event['action']}, {event['timestamp']}) is entry {proof.index}."
        )
        return [proven, _tree(Checkpoint.unchecked(proof.checkpoint))]
    if document is not None:
        raise Unreadable(_NOT_EVIDENCE % path)
    if receipts.is_receipt(text):
        return receipts.check(text, key)
    return ["This key signed the checkpoint.", _tree(Checkpoint.open(text, key))]


def _report(summary: exports.Summary, older: Sequence[Checkpoint]) -> list[str]:
    header = summary.header
    scope = "The whole log" if header.whole else "A selection from the log"
    report = [f"{scope}, as exported at {header.exported_at}. Events: {summary.events:,}."]
    if header.about:
        report.append(
            "Selected by: " + ", ".join(f"{name}={value}" for name, value in sorted(header.about.items()))
        )
    if "pack" in header.about:
        report.append(
            f"This is about {files.EVENTS_IN_PACK}. The pack's page is for reading, and is not signed."
        )
    if summary.dropped:
        report.append(f"Dropped by retention, with their hashes kept: {summary.dropped:,}.")
    report += [_tree(each) for each in summary.checkpoints]
    for each in summary.restarts:
        how = "turned back, as staff have acknowledged" if each.acknowledged else "restored"
        report.append(f"At {each.timestamp} the database was {how}. Signed entries lost: {each.lost:,}.")
    report += [f"It agrees with your checkpoint of {each.size:,} entries." for each in older]
    if header.whole and not older:
        report.append("Only an older checkpoint (--checkpoint) can rule out a rewrite by the key's holder.")
    return report


def _tree(checkpoint: Checkpoint) -> str:
    return f"Origin {checkpoint.origin}: {checkpoint.size:,} entries signed."


def _key(given: str) -> Verifier:
    try:
        if given.startswith("memsteward/") and "+" in given:
            return Verifier.parse(given)
        with files.opened(Path(given)) as text:
            return Verifier.parse(files.whole(text))
    except Unverified as error:
        raise Unreadable(f"--key: {error}") from None


def _checkpoint(path: Path, key: Verifier) -> Checkpoint:
    try:
        with files.opened(path) as lines:
            text = files.whole(lines)
        match files.from_json(text) if text.startswith("{") else None:
            case {"data": {"checkpoint": str(note)}} | {"checkpoint": str(note)}:  # a webhook's, or a proof's
                text = note
        return Checkpoint.open(text, key)
    except Unverified as error:
        raise Unreadable(f"--checkpoint {path}: {error}") from None


def _say(*lines: str) -> None:
    # A file under suspicion supplies some of these words, and must not be able to redraw the terminal.
    for line in lines:
        print("".join(each if each.isprintable() else "?" for each in line))


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="memsteward audit")
    command = parser.add_subparsers(required=True, metavar="COMMAND").add_parser(
        "verify",
        help="check evidence against the verifier key",
        description="Check evidence against the verifier key, with no database, settings or network.",
        epilog="The exit status is 0 if it verifies, 1 if it does not, and 2 if it could not be checked.",
    )
    command.add_argument(
        "file", type=Path, help="a JSON Lines export, an evidence pack, a proof, a checkpoint or a receipt"
    )
    command.add_argument("--key", required=True, help="the verifier key, or a file that holds it")
    command.add_argument(
        "--checkpoint",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="an older checkpoint that the log has to extend; can be given several times",
    )
    return parser
