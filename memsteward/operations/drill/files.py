"""The search through every file of the installation, with its controls."""

import json
import logging
from collections import defaultdict
from itertools import chain
from pathlib import Path

from governance.vault import keys
from governance.vault.models import JournalEntry
from memsteward.operations.drill import planting, searching
from memsteward.operations.drill.report import Report

logger = logging.getLogger(__name__)

_JOURNAL = Path("the journal")
_SHOWN = 5


def search(report: Report, folder: Path, erased: str, other: str, erased_key: bytes) -> None:
    searcher, logged = searching.Searcher(), planting.new_marker()
    logger.warning("The drill's control is %s", logged)
    markers = erased, other, logged
    living_key = bytes(keys.living().earliest("created_at").wrapped)
    # Read whole as well, since a long entry lies in pieces in the vault's file.
    journal = json.dumps(list(JournalEntry.objects.values_list("facts", flat=True))).encode()

    places: dict[str | bytes, list[Path]] = defaultdict(list)
    sizes = []
    for path, data in chain(searching.files_in(folder), [(_JOURNAL, journal)]):
        readable = [
            each for each, count in zip(markers, searcher.count(data, *markers), strict=True) if count
        ]
        present: list[str | bytes] = [*readable, *(key for key in (erased_key, living_key) if key in data)]
        for sought in present:
            places[sought].append(path)
        sizes.append(len(data))

    def nowhere(claim: str, sought: str | bytes) -> tuple[str, bool]:
        shown = ", ".join(map(str, places[sought][:_SHOWN]))
        return (f"{claim}. It is in: {shown}" if shown else claim), not shown

    def within(pattern: str, sought: str | bytes) -> bool:
        return any(path.match(pattern) for path in places[sought])

    searched = f"{len(sizes) - 1:,} files ({sum(sizes) // 2**20} MB): Postgres, the vault, logs and backups"
    report.checks += [
        nowhere(f"The marker is in none of {searched}", erased),
        nowhere("The person's key is in none of them", erased_key),
    ]
    report.controls += [
        ("The other person's marker is found by decrypting the old backup", within("old.backup", other)),
        ("It is found by decrypting Postgres's write-ahead log", within("pg_wal/*", other)),
        ("It is found by decrypting the journal", _JOURNAL in places[other]),
        ("A marker written to the log is found there", within("logs/*", logged)),
        ("A living key is found in the vault's file", within("vault.sqlite3", living_key)),
    ]
