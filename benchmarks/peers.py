"""Memsteward over HTTP with every check on, beside LangGraph's PostgresStore, Mem0 and the floor."""

import os
from pathlib import Path
from typing import Any

from benchmarks.scratch import scratch_installation
from benchmarks.speed import chart
from memsteward.operations.local import conda_forge

Results = dict[str, Any]


def run(data: Path | None) -> Results:
    os.environ["MEMSTEWARD_POSTGRES"] = str(conda_forge.bin_folder("postgresql", 18, ["pgvector"]))
    with scratch_installation() as folder:
        from benchmarks.speed.contest import Contest

        measured = Contest(folder).run()
    return {"ratios": _ratios(measured), "measured": measured}


def _ratios(measured: Results) -> dict[str, float]:
    def over(work: str, ours: str, *others: str) -> float:
        return float(measured[work][ours]["p50"] / min(measured[work][name]["p50"] for name in others))

    ratios = {
        work: over(work, "memsteward", "langgraph", "mem0")
        for work in ("recall_100", "recall_1000", "recall_10000")
    } | {
        "first_recall": over("first_recall", "first", "warm"),
        "recall_after_write": over("recall_after_write", "after_write", "warm"),
        "write": over("write", "memsteward", "mem0"),
        "import": measured["import_per_second"]["mem0"] / measured["import_per_second"]["memsteward"],
    }
    return {work: round(ratio, 2) for work, ratio in ratios.items()}


def as_json(results: Results) -> Results:
    return {"ratios": results["ratios"]}


def report(results: Results) -> str:
    measured, lines = results["measured"], []
    for work, ratio in results["ratios"].items():
        lines.append(f"{work}: a ratio of {ratio}")
        lines += [
            f"  {name:12} p50 {each['p50']:7} ms   p95 {each['p95']:7} ms"
            for name, each in measured.get(work, {}).items()
        ]
    lines += [f"  {name:12} {rate} rows a second" for name, rate in measured["import_per_second"].items()]
    lines += [
        f"{clients:>2} clients: p50 {each['p50']} ms, p95 {each['p95']} ms, {each['per_second']} a second"
        for clients, each in measured["load"].items()
    ]
    lines.append(f"Largest web process: {measured['web_process_mb']} MB")
    return "\n".join(lines)


def as_svg(results: Results) -> str:
    return chart.draw(results["measured"])
