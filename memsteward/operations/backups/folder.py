"""The folder of scheduled backups. Nothing here needs Django or the database, so expiry works without them.

All that has to be known of a file is in its name: whose it is, when it was taken and when it has to go. A
file with any other name is someone else's, and is never touched.
"""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from memsteward.config import environment
from memsteward.operations.local import private_files

_STAMP = "%Y%m%dT%H%M%SZ"
_TIME = r"\d{8}T\d{6}Z"
_BACKUP = rf"({_TIME})-until-({_TIME})(-unchecked)?\.backup"


@dataclass(frozen=True, order=True)
class Backup:
    taken_at: datetime
    expires_at: datetime
    is_checked: bool = False


@dataclass(frozen=True)
class Folder:
    path: Path
    installation: str  # several can share a folder

    @property
    def vault_copy(self) -> Path:
        return self.path / f"{self._prefix}vault.sqlite3"

    @property
    def _prefix(self) -> str:
        return f"memsteward-{self.installation}-"

    def file_of(self, backup: Backup) -> Path:
        times = f"{backup.taken_at:{_STAMP}}-until-{backup.expires_at:{_STAMP}}"
        return self.path / f"{self._prefix}{times}{'' if backup.is_checked else '-unchecked'}.backup"

    def backups(self) -> list[Backup]:
        """Oldest first."""
        found = []
        for _file, name in self._named(self._prefix + _BACKUP):
            with suppress(ValueError):  # digits that are no date
                taken_at, expires_at = map(datetime.fromisoformat, name.group(1, 2))
                found.append(Backup(taken_at, expires_at, is_checked=not name[3]))
        return sorted(found)

    def relabel(self, backup: Backup, new: Backup) -> None:
        private_files.move(self.file_of(backup), self.file_of(new))

    def shorten_to(self, days: int, taken_by: datetime | None = None) -> None:
        """Never lengthen: people have been given dates by the earlier number."""
        for backup in self.backups():
            sooner = backup.taken_at + timedelta(days=days)
            if sooner < backup.expires_at and (taken_by is None or backup.taken_at <= taken_by):
                self.relabel(backup, replace(backup, expires_at=sooner))

    def remove_expired(self) -> None:
        for backup in self.backups():
            if backup.expires_at <= datetime.now(UTC):
                self.file_of(backup).unlink(missing_ok=True)

    def remove_backup_drafts(self) -> None:
        """A process that was killed leaves its draft. The caller knows that none is at work."""
        self._remove_drafts(self._prefix + _BACKUP)

    def remove_vault_drafts(self) -> None:
        self._remove_drafts(re.escape(self.vault_copy.name))

    def _remove_drafts(self, target: str) -> None:
        for file, _name in self._named(rf"\.{target}\.\w{{8}}(-journal)?"):
            file.unlink(missing_ok=True)

    def _named(self, pattern: str) -> list[tuple[Path, re.Match[str]]]:
        files = self.path.iterdir() if self.path.is_dir() else ()
        return [
            (file, name)
            for file in files
            if (name := re.fullmatch(pattern, file.name)) and file.is_file() and not file.is_symlink()
        ]


def chosen_path() -> Path | None:
    """Return where new backups go, or None if the operator has switched them off."""
    chosen = environment.text("MEMSTEWARD_BACKUP_DIR")
    if chosen == "none":
        return None
    return Path(chosen).expanduser().absolute() if chosen else environment.data_dir() / "backups"


def used() -> list[Folder]:
    """Return the folders that hold this installation's backups. They expire in one that was left, too."""
    stored = json.loads(private_files.read(_memory()) or "{}")
    here, folders = environment.data_dir().resolve(), stored.get("folders", [])
    if (before := Path(stored.get("data_folder", here))) == here:
        return [Folder(Path(path), installation) for path, installation in folders]
    # It has been moved or copied. Those inside came along, and those outside may be its original's.
    return [
        Folder(here / Path(path).resolve().relative_to(before), installation)
        for path, installation in folders
        if Path(path).resolve().is_relative_to(before)
    ]


def remember(folders: list[Folder]) -> None:
    if folders != used():
        listed = [[str(each.path), each.installation] for each in folders]
        stored = {"data_folder": str(environment.data_dir().resolve()), "folders": listed}
        private_files.write(_memory(), json.dumps(stored))


def _memory() -> Path:
    return environment.data_dir() / "backup-folders.json"
