"""What one owner's size costs a recall, in CPU time of the process that recalls and over HTTP."""

from pathlib import Path
from typing import Any

from benchmarks.scratch import scratch_installation

Results = dict[str, dict[str, Any]]


def run(data: Path | None) -> Results:
    with scratch_installation(durable=False):
        from benchmarks.speed import large_owners

        inside, outside = large_owners.measure(), large_owners.measure_over_http()
    return {name: inside[name] | outside[name] for name in inside}


def report(results: Results) -> str:
    return "\n".join(
        f"{owner}: " + ", ".join(f"{name} {value}" for name, value in figures.items())
        for owner, figures in results.items()
    )
