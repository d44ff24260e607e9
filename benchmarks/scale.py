"""Recall and every console page, in a store of 100,000 memories and events and in one of a million."""

from pathlib import Path
from typing import Any

from benchmarks.scratch import scratch_installation

Results = dict[str, Any]


def run(data: Path | None) -> Results:
    with scratch_installation():
        from benchmarks.speed.growth import measure

        return measure()


def report(results: Results) -> str:
    small, large = results["small"], results["large"]
    lines = [f"{'':32}p50 small  p50 large  slower by  p95 over the sign-in page's p50"]
    for name, figures in large.items():
        before, after = small[name]["p50"], figures["p50"]
        over_sign_in = figures["p95"] / large["sign-in"]["p50"]
        lines.append(f"{name:32}{before:9} {after:10} {after / before:10.2f} {over_sign_in:10.1f}")
    return "\n".join(
        [*lines, *(f"{name}: {size} bytes a row, with indexes" for name, size in results["bytes"].items())]
    )
