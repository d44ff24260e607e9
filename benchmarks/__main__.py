"""Run one benchmark: python -m benchmarks NAME [--json] [--data DIR] [--chart FILE]

A benchmark is a module with `run(data: Path | None) -> dict` and `report(results: dict) -> str`.
Its `as_json(results)`, if it has one, chooses what --json prints, and its `as_svg(results)` draws the chart.
"""

import argparse
import json
from importlib import import_module
from pathlib import Path

# Imported only when chosen, since some need Django and a database.
BENCHMARKS = (
    "recall",
    "conflicts",
    "updates",
    "reviewing",
    "extraction",
    "screening",
    "audit",
    "importing",
    "workbooks",
    "peers",
    "scale",
    "crowding",
    "owners",
    "erasure",
)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description="Run one benchmark.")
    parser.add_argument("name", choices=BENCHMARKS)
    parser.add_argument("--json", action="store_true", help="print the results as JSON")
    parser.add_argument("--data", type=Path, metavar="DIR", help="the folder of evaluation data")
    parser.add_argument("--chart", type=Path, metavar="FILE", help="also draw the results, as SVG")
    arguments = parser.parse_args()
    if arguments.data and not arguments.data.is_dir():
        parser.error(f"{arguments.data} is not a folder")

    benchmark = import_module(f"benchmarks.{arguments.name}")
    if arguments.chart and not hasattr(benchmark, "as_svg"):
        parser.error(f"{arguments.name} has no chart")
    results = benchmark.run(arguments.data)
    as_json = getattr(benchmark, "as_json", dict)
    print(json.dumps(as_json(results), indent=2) if arguments.json else benchmark.report(results))
    if arguments.chart:
        arguments.chart.write_text(benchmark.as_svg(results), encoding="utf-8")


if __name__ == "__main__":
    main()
