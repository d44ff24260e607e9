"""How long erasing a person takes, against writing their memories and in a store ten times the size.

MEMSTEWARD_BENCHMARK_MEMORIES sets how many memories they have.
"""

import os
from pathlib import Path
from typing import Any

from benchmarks.scratch import scratch_installation

Results = dict[str, Any]


def run(data: Path | None) -> Results:
    size = int(os.environ.get("MEMSTEWARD_BENCHMARK_MEMORIES", "10000"))
    with scratch_installation():
        from benchmarks.erasing.measuring import measure

        return measure(size)


def report(results: Results) -> str:
    size, stores, peaks = results["memories"], results["seconds_by_store"], results["peak_mb_by_memories"]
    return "\n".join(
        [
            f"Writing {size:,} memories: {results['write_seconds']} s",
            f"Erasing their person: {results['erase_seconds']} s, or 1/{results['write_over_erase']} of that",
            *(f"Erasing a copy in a store of {int(each):,}: {stores[each]} s" for each in stores),
            f"The larger store over the smaller: {results['large_over_small']}",
            *(f"Peak allocation in erasing {int(each):,}: {peaks[each]} MB" for each in peaks),
        ]
    )
