"""How many contradictions the detector finds, how often it is wrong, and how fast it is.

The folder holds conflicts/*.jsonl, with `a`, `b` and a `label` (conflict, duplicate or compatible) on each
line. The project's own held-out pairs are always measured.
"""

import json
import statistics
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from memories.conflicts.detection import Judgement, Relation, analyse, compare, replacing
from memories.language import encoder

Results = dict[str, Any]

OWN_PAIRS = Path(__file__).parent.parent / "tests/memories/conflicts/detection/pairs"
# Parted by "|". Repeated, each makes many clauses, or starts some rule again and again.
_HOSTILE = "a|1|1,|1 |a@|a.|. |is |not |é|I live in |Is vegan. |Has 2 cats and |Likes tea, |Works at Acme as "


@dataclass(frozen=True)
class Pair:
    a: str
    b: str
    label: str


def own_pairs(name: str) -> list[Pair]:
    """A line that starts with "#" labels the pairs below it."""
    pairs, label = [], ""
    for line in (OWN_PAIRS / f"{name}.txt").read_text("utf-8").splitlines():
        if line.startswith("#"):
            label = line.removeprefix("# ")
        else:
            a, b = line.split(" | ")
            pairs.append(Pair(a, b, label))
    return pairs


def run(data: Path | None) -> Results:
    sets = {"held_out": own_pairs("held_out")}
    for file in sorted(data.glob("conflicts/*.jsonl")) if data else []:
        sets[file.stem] = [Pair(**json.loads(line)) for line in file.read_text("utf-8").splitlines()]
    encoder.load(download=True)
    return {
        "sets": {name: _scores(pairs) for name, pairs in sets.items()},
        "milliseconds": _times(sets["held_out"]),
    }


def report(results: Results) -> str:
    lines = []
    for name, detectors in results["sets"].items():
        lines.append(name)
        for detector, scores in detectors.items():
            shares = (f"{what} {n}/{of} ({n / of:.1%})" for what, (n, of) in scores.items() if of)
            lines.append(f"  {detector:14}{', '.join(shares)}".replace("_", " "))
    lines += [f"{what}: {ms:.2f} ms".replace("_", " ") for what, ms in results["milliseconds"].items()]
    return "\n".join(lines)


def _scores(pairs: list[Pair]) -> Results:
    judge, by_rules, by_both = replacing.shipped(), [], []
    for pair in pairs:
        older, newer = replacing.read([pair.a, pair.b])
        by_rules.append(judgement := compare(pair.a, pair.b, float(older.vector @ newer.vector)))
        is_update = judge.odds(older, newer) >= judge.likely
        by_both.append(judgement or (Judgement(Relation.CONTRADICTION, "update") if is_update else None))
    return {"rules": _tally(pairs, by_rules), "default": _tally(pairs, by_both)}


def _tally(pairs: list[Pair], judgements: list[Judgement | None]) -> dict[str, tuple[int, int]]:
    labels = Counter(pair.label for pair in pairs)
    given = Counter((pair.label, each.relation) for pair, each in zip(pairs, judgements, strict=True) if each)

    def share(relation: Relation, *among: str) -> tuple[int, int]:
        return sum(given[label, relation] for label in among), sum(labels[label] for label in among)

    return {
        "conflicts_found": share(Relation.CONTRADICTION, "conflict"),
        "false_alarms": share(Relation.CONTRADICTION, "compatible", "duplicate"),
        "paraphrases_found": share(Relation.PARAPHRASE, "duplicate"),
        "false_paraphrases": share(Relation.PARAPHRASE, "compatible", "conflict"),
    }


def _times(pairs: list[Pair]) -> dict[str, float]:
    long_texts = [(piece * 8000)[:8000] for piece in _HOSTILE.split("|")]
    return {
        "median_analysis": statistics.median(_milliseconds(analyse, pair.a) for pair in pairs),
        "median_comparison": statistics.median(
            _milliseconds(compare, analyse(pair.a), analyse(pair.b), 0.9) for pair in pairs
        ),
        "worst_analysis_of_8000_characters": max(_milliseconds(analyse, text) for text in long_texts),
        "worst_comparison_of_8000_characters": max(
            _milliseconds(compare, analyse(text), analyse(f"Is 45. {text}"), 0.9) for text in long_texts
        ),
    }


def _milliseconds(function: Callable[..., object], *arguments: object) -> float:
    # Processor time, so that a busy machine does not count against the rules.
    start = time.process_time()
    function(*arguments)
    return (time.process_time() - start) * 1000
