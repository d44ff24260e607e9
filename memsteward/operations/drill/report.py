"""What the drill found, and how it is printed."""

import textwrap
from dataclasses import dataclass, field

_METHOD = (
    "Two made-up people got a marker in every store. One was erased after a backup, which was then restored. "
    "The figures say how often that person's marker could be read with the keys in the vault: at first; in "
    "the old backup and in the database after the erasure; and in the database after the restore."
)
_LIMITS = (
    "The drill does not cover what an erasure keeps on purpose, or cannot reach: the register of requests, "
    "consent records, shared memories in old backups, older copies of the vault, other stores, and the free "
    "space of the disk. See docs/backups.md."
)


@dataclass(frozen=True)
class StoreLine:
    """How often the marker could be read in one table."""

    label: str
    planted: int
    in_old_backup: int
    after_erasure: int
    after_restore: int
    rows_left: int  # after either, readable or not

    @property
    def verdict(self) -> str:
        if self.in_old_backup or self.after_erasure or self.after_restore:
            return "STILL READABLE"
        if self.rows_left:
            return "ROWS LEFT"
        return "gone" if self.planted else "NOT PLANTED"


@dataclass
class Report:
    stores: list[StoreLine] = field(default_factory=list)
    checks: list[tuple[str, bool]] = field(default_factory=list)
    controls: list[tuple[str, bool]] = field(default_factory=list)

    @property
    def failures(self) -> list[str]:
        stores = [f"{each.label}: {each.verdict}" for each in self.stores if each.verdict != "gone"]
        return stores + [claim for claim, holds in self.checks + self.controls if not holds]

    @property
    def passed(self) -> bool:
        return not self.failures

    def text(self) -> str:
        verdict = "PASSED: the erased person was found nowhere." if self.passed else "FAILED:"
        lines = [
            *textwrap.wrap(_METHOD, 100),
            "",
            _row("Store", "Planted", "Old backup", "Erased", "Restored", "Rows left", ""),
            *(
                _row(
                    each.label,
                    *(
                        each.planted,
                        each.in_old_backup,
                        each.after_erasure,
                        each.after_restore,
                        each.rows_left,
                    ),
                    each.verdict,
                )
                for each in self.stores
            ),
            *_section("Checks", self.checks),
            *_section("Controls, which show that the drill can fail", self.controls),
            "",
            *textwrap.wrap(_LIMITS, 100),
            "",
            verdict,
            *(f"  {failure}" for failure in self.failures),
        ]
        return "\n".join(lines)


def _row(label: str, *cells: object) -> str:
    return (f"{label:<28}" + "".join(f"{cell:>12}" for cell in cells[:-1]) + f"  {cells[-1]}").rstrip()


def _section(title: str, claims: list[tuple[str, bool]]) -> list[str]:
    return ["", title, *(f"  {'yes' if holds else 'NO':<5}{claim}" for claim, holds in claims)]
