"""What one pass over a file shows: its columns, how full they are, and how their dates are written."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from workflows.exchange.imports.files import cells, columns, dates, limits
from workflows.exchange.imports.files.rows import Record


@dataclass(repr=False)
class Survey:
    rows: int = 0
    filled: dict[str, int] = field(default_factory=dict)  # by column, in the file's order
    dates: dict[str, dict[str, int]] = field(default_factory=dict)  # by column: each evidence's first row
    words: dict[str, list[str]] = field(default_factory=dict)  # by column that could be a status or a scope

    def watching(self, records: Iterable[Record]) -> Iterator[Record]:
        for record in records:
            self.rows += 1
            if self.rows > limits.MAX_ROWS:
                raise limits.too_many_rows()
            for name, cell in record.cells.items():
                if name in self.filled or len(self.filled) < limits.MAX_COLUMNS:
                    self._note(record.number, name, cell)
            yield record

    def _note(self, number: int, name: str, cell: object) -> None:
        self.filled[name] = self.filled.get(name, 0) + (not cells.is_empty(cell))
        word = None if cells.is_empty(cell) else columns.word_in(name, cell)
        if word and word not in self.words.setdefault(name, []):
            self.words[name].append(word)
        if isinstance(cell, str) and (evidence := dates.evidence(cell)):
            self.dates.setdefault(name, {}).setdefault(evidence, number)
