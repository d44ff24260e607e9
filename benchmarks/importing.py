"""Peak memory and rate of importing, as files grow: each reader alone, and then the whole command.

Every figure comes from a process of its own. The rows are made up, 100 to a person.
"""

import csv
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from itertools import cycle
from pathlib import Path
from typing import Any

from benchmarks.speed import texts

Results = dict[str, Any]

SIZES = (10_000, 100_000)
FORMATS = ("csv", "jsonl", "json", "xlsx")
_COLUMNS = ("user_id", "memory", "created_at")


def run(data: Path | None, whole: Sequence[int] = SIZES) -> Results:
    results: Results = {}
    with tempfile.TemporaryDirectory() as folder:
        for format in FORMATS:
            for size in SIZES:
                file = _made(Path(folder), format, size)
                results.setdefault(f"read {format}", {})[size] = _measured(size, __name__, "read", file)
        return results | _whole_command(Path(folder), whole)


def report(results: Results) -> str:
    return "\n".join(
        f"{name:12} {size:>7,} rows  {each['peak_mb']:4} MB  {each['rows_per_second']:7,} rows a second"
        for name, sizes in results.items()
        for size, each in sizes.items()
    )


def _whole_command(folder: Path, sizes: Sequence[int]) -> Results:
    from benchmarks.scratch import scratch_installation

    results: Results = {}
    with scratch_installation():
        from workflows.provisioning import Plan, provision

        for size in sizes:
            provision(Plan(slug=f"of-{size}"))
            command = "memsteward", "import", _made(folder, "csv", size), "--tenant", f"of-{size}"
            for name, options in {"dry run": ["--dry-run"], "import": [], "again": []}.items():
                results.setdefault(name, {})[size] = _measured(size, *command, *options)
    return results


def _made(folder: Path, format: str, size: int) -> str:
    """A child's peak starts from its parent's size, so even the writing is left to a child."""
    file = folder / f"{size}.{format}"
    subprocess.run([sys.executable, "-m", __name__, "write", file], check=True)
    return str(file)


def _measured(rows: int, *module: str) -> dict[str, int]:
    started = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", *module], stdout=subprocess.DEVNULL)
    _pid, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{' '.join(module)} failed.")
    return {
        "peak_mb": usage.ru_maxrss >> (20 if sys.platform == "darwin" else 10),
        "rows_per_second": round(rows / (time.perf_counter() - started)),
        "cpu_seconds": round(usage.ru_utime + usage.ru_stime),
    }


def _rows(count: int) -> Iterator[tuple[str, str, str]]:
    for number, text in zip(range(count), cycle(texts.memories(10_000))):
        yield f"person-{number // 100}", f"{text} (note {number})", f"2025-03-{number % 28 + 1:02}"


def _write(file: Path) -> None:
    rows = _rows(int(file.stem))
    if file.suffix == ".xlsx":
        import openpyxl

        book = openpyxl.Workbook(write_only=True)
        sheet = book.create_sheet()
        for row in (_COLUMNS, *rows):
            sheet.append(row)
        book.save(file)
    elif file.suffix == ".csv":
        with file.open("w", newline="") as opened:
            csv.writer(opened).writerows([_COLUMNS, *rows])
    else:
        items = [json.dumps(dict(zip(_COLUMNS, row, strict=True))) for row in rows]
        file.write_text(
            "\n".join(items) if file.suffix == ".jsonl" else f'{{"results": [{",".join(items)}]}}'
        )


def _read(file: Path) -> None:
    from workflows.exchange.imports.files import parsing
    from workflows.exchange.imports.files.mapping import Mapping

    with file.open("rb") as opened, parsing.parsed(opened) as parsed:
        records = (record for page in parsed.pages() for record in page)
        rows = Mapping().completed(parsed.survey).rows(records, parsed.survey, parsed.format)
        if sum(row.fault is None for row in rows) != int(file.stem):
            raise SystemExit(f"{file.name} was misread.")


if __name__ == "__main__":
    {"write": _write, "read": _read}[sys.argv[1]](Path(sys.argv[2]))
