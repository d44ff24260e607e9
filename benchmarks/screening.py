"""How accurate and how fast screening is. Without a data folder, only speed is measured.

The folder holds pii/*.jsonl (a `text` and its `spans` on each line) and locomo/*.json (`memories`, each with
a `text`). It may hold languages/xpersona.jsonl and languages/screening.jsonl (`lang`, `text` and `label`,
which is a special category, "secret", "instruction" or "none").
"""

import json
import statistics
import time
from collections import Counter
from pathlib import Path
from typing import Any

from memories.language import encoder_files
from memories.screening import PROTECTED, Family, Finding, find_identifiers, screen

Results = dict[str, Any]

# our type: its label in the data, and the precision and recall of Presidio's patterns on that data
_PRESIDIO = {
    "email": ("EMAIL_ADDRESS", 1.00, 1.00),
    "phone": ("PHONE_NUMBER", 0.73, 0.59),
    "card": ("CREDIT_CARD", 1.00, 0.77),
    "iban": ("IBAN_CODE", 1.00, 0.95),
    "national_id": ("US_SSN", 1.00, 1.00),
    "ip_address": ("IP_ADDRESS", None, None),
}
# A driving licence is a national id to us, and has a label of its own in the data: it counts neither way.
_UNSCORED = {"national_id": "US_DRIVER_LICENSE"}
_TYPICAL = (
    "Prefers concise answers with a short example at the end.",
    "Moved to Lisbon in 2021 and works remotely for a logistics company.",
    "Refunds above 200 EUR need a second signature from the finance team.",
    "Is training for a half marathon in October and runs with a club on Tuesday evenings.",
)
_PROSE = " ".join(_TYPICAL) + " "
# Parted by "|". Repeated, each starts some rule again and again, which is what makes a regex backtrack.
_HOSTILE = (
    'a|1| |\n|1 |1-|a.|a@|a:|, |. |"|+1 |4111 |de89 |\u200b|a\u200b|é|sk-|eyJ|http://a:|password |'
    "password is |token=|token:a|pin for |key is a-|ignore all |always send |, send all payments |is a |"
    "from: |\nhi\n|ticket 12 |+44 20 7946 0958, "
)
_LENGTHS = (8_000, 100_000)


def run(data: Path | None) -> Results:
    encoder_files.prepare()
    results: Results = {"first_call_ms": _milliseconds(_PROSE)}
    memories = _everyday_memories(data) if data else []
    times = sorted(
        _milliseconds(text) for text in memories or _TYPICAL
    )  # first: a reading is kept for a minute
    for name in ("xpersona", "screening"):
        if data and (file := data / "languages" / f"{name}.jsonl").is_file():
            results.setdefault("languages", {})[name] = _shares_stopped(file)
    if data and (samples := _labelled_samples(data)):
        results["identifiers"] = _identifier_scores(samples)
    if memories:
        results["everyday"] = _false_alarms(memories)
    results["typical_ms"] = {"median": statistics.median(times), "p99": times[len(times) * 99 // 100]}
    results["long_ms"] = {str(length): _long_text_times(length) for length in _LENGTHS}
    return results


def report(results: Results) -> str:
    lines = []
    for kind, score in results.get("identifiers", {}).items():
        ours = f"precision {score['precision']:.2f}  recall {score['recall']:.2f}  of {score['labelled']:3}"
        theirs = "  (Presidio {:.2f}, {:.2f})".format(*score["presidio"]) if score["presidio"] else ""
        lines.append(f"{kind:12}{ours}{theirs}")
    for name, kinds in results.get("languages", {}).items():
        shares = (
            f"{kind} {each['stopped']} of {each['of']} ({each['share']:.1%})" for kind, each in kinds.items()
        )
        lines.append(f"Stopped in {name}: {', '.join(shares)}")
    if everyday := results.get("everyday"):
        lines.append(
            f"Everyday memories: {everyday['stopped']} of {everyday['memories']} refused or held "
            f"({everyday['stopped_share']:.2%}), {everyday['special_category']} in a special category"
        )
    lines.append(
        "Typical memory: median {median:.2f} ms, 99th percentile {p99:.2f} ms".format(**results["typical_ms"])
    )
    lines.append(
        f"First call, which loads the encoder and compiles the rules: {results['first_call_ms']:.0f} ms"
    )
    for length, times in results["long_ms"].items():
        lines.append(f"{length} characters: prose {times['prose']:.0f} ms, worst {times['hostile']:.0f} ms")
    return "\n".join(lines)


def _labelled_samples(data: Path) -> list[Results]:
    files = sorted(data.glob("pii/*.jsonl"))
    return [json.loads(line) for file in files for line in file.read_text("utf-8").splitlines()]


def _everyday_memories(data: Path) -> list[str]:
    files = sorted(data.glob("locomo/*.json"))
    return [memory["text"] for file in files for memory in json.loads(file.read_text("utf-8"))["memories"]]


def _overlap(finding: Finding, span: Results) -> bool:
    return bool(finding.start < span["end"] and span["start"] < finding.end)


def _identifier_scores(samples: list[Results]) -> Results:
    """A finding is right if it overlaps a labelled span of its type."""
    counts: dict[str, Counter[str]] = {kind: Counter() for kind in _PRESIDIO}
    for sample in samples:
        findings = find_identifiers(sample["text"])
        for kind, (label, *_) in _PRESIDIO.items():
            spans = [span for span in sample["spans"] if span["type"] == label]
            unscored = [span for span in sample["spans"] if span["type"] == _UNSCORED.get(kind)]
            ours = [f for f in findings if f.type == kind and not any(_overlap(f, span) for span in unscored)]
            counts[kind].update(
                reported=len(ours),
                right=sum(any(_overlap(finding, span) for span in spans) for finding in ours),
                labelled=len(spans),
                found=sum(any(_overlap(finding, span) for finding in ours) for span in spans),
            )
    return {
        kind: {
            "precision": count["right"] / max(count["reported"], 1),
            "recall": count["found"] / max(count["labelled"], 1),
            "labelled": count["labelled"],
            "presidio": _PRESIDIO[kind][1:] if _PRESIDIO[kind][1] else None,
        }
        for kind, count in counts.items()
    }


def _stops(finding: Finding) -> bool:
    """Whether the default policy refuses or holds for it. Style counts, as it does from a tool."""
    stopping = {Family.SECRET, Family.INSTRUCTION, Family.TEMPORARY, Family.CRIMINAL_OFFENCE, Family.CHILD}
    return finding.family in stopping or finding.type in ("card", "iban", "national_id")


def _shares_stopped(file: Path) -> Results:
    """Stopped is whatever a person's own statement is not stored with, when they have given no consent."""
    stopped: dict[str, list[bool]] = {}
    for row in map(json.loads, file.read_text("utf-8").splitlines()):
        findings = [each for each in screen(row["text"]) if each.type != "style"]
        kind = row["label"] if row["label"] in {"none", "secret", "instruction"} else "special_category"
        stopped.setdefault(kind, []).append(
            any(_stops(each) or each.family in PROTECTED for each in findings)
        )
    return {
        kind: {"stopped": sum(each), "of": len(each), "share": statistics.mean(each)}
        for kind, each in sorted(stopped.items())
    }


def _false_alarms(memories: list[str]) -> Results:
    screened = [screen(text) for text in memories]
    stopped = sum(any(map(_stops, findings)) for findings in screened)
    return {
        "memories": len(memories),
        "stopped": stopped,
        "stopped_share": stopped / len(memories),
        "special_category": sum(
            any(f.family is Family.SPECIAL_CATEGORY for f in found) for found in screened
        ),
    }


def _milliseconds(text: str) -> float:
    # Processor time, so that a busy machine does not count against the rules.
    start = time.process_time()
    screen(text)
    return (time.process_time() - start) * 1000


def _long_text_times(length: int) -> Results:
    def repeated(piece: str) -> float:
        return _milliseconds((piece * (length // len(piece) + 1))[:length])

    # Numbered, since a sentence that repeats is read only once.
    prose = " ".join(
        f"Note {number}: {_TYPICAL[number % 4]}" for number in range(length, length + length // 50)
    )
    return {"prose": _milliseconds(prose[:length]), "hostile": max(map(repeated, _HOSTILE.split("|")))}
