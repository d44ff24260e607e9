"""One round of scheduled backups: apply the retention, make and try a backup if one is due, and report."""

from dataclasses import asdict, replace
from datetime import datetime, timedelta

import psycopg
from django.conf import settings
from django.db import DatabaseError
from django.utils import timezone

from governance import disk, heartbeats, tenants
from governance.tenancy import in_tenant
from governance.vault.cipher import Cipher
from memsteward.config import environment
from memsteward.config.environment import SetupError
from memsteward.operations import preflight
from memsteward.operations.backups import archive, folder, saving, tending, trial, vault_file
from memsteward.operations.backups.folder import Backup, Folder
from memsteward.operations.local import locks
from workflows.compliance.requests import settings as desk
from workflows.health.backups import Report

EVERY = timedelta(days=1)


def run() -> Report:
    cipher = saving.marking_key()
    preflight.check_migrated()
    (days, shortest), earlier = _retention(), _earlier_retentions()
    problems: list[str] = []
    with locks.held(tending.backup_lock()):
        path, installation = folder.chosen_path(), archive.fingerprint(cipher)
        current = Folder(path, installation) if path else None
        left = [each for each in folder.used() if each.installation == installation and each != current]
        for each in [*left, *filter(None, [current])]:
            with tending.noting(problems):
                each.shorten_to(days)
                for chosen_at, chosen in earlier:
                    each.shorten_to(chosen, taken_by=chosen_at)
                each.remove_expired()
                each.remove_backup_drafts()
        with tending.noting(problems):
            folder.remember([*filter(_is_still_needed, left), *filter(None, [current])])
            if current and _is_due(current, days):
                _back_up(current, days, cipher)
            elif current:
                _try_again(current, cipher)
    problems += tending.tend()
    report = replace(
        describe(current), days=days, shortest=shortest, problem=" ".join(dict.fromkeys(problems))
    )
    heartbeats.report(heartbeats.Part.SCHEDULED_BACKUP, asdict(report))
    return report


def describe(current: Folder | None) -> Report:
    """Say what lies in the folder. This asks no database."""
    if current is None:
        return Report()
    try:
        backups = current.backups()
    except OSError as error:
        return Report(folder=str(current.path), problem=f"{current.path} cannot be read: {error.strerror}.")
    return Report(
        folder=str(current.path),
        count=len(backups),
        taken_at=backups[-1].taken_at.isoformat() if backups else "",
        is_checked=bool(backups) and backups[-1].is_checked,
        has_vault=current.vault_copy.exists(),
        shares_disk=bool(settings.LOCAL_STORAGE) and disk.is_shared(current.path, environment.data_dir()),
    )


def _retention() -> tuple[int, str]:
    """One backup holds every organisation, so the shortest promise binds. Return it, and whose it is."""
    promises = []
    for tenant in tenants.organisations() or tenants.all_tenants():
        with in_tenant(tenant.id):
            promises.append((desk.backup_days(), tenant.slug))
    return min(promises)


def _earlier_retentions() -> list[tuple[datetime, int]]:
    """A number that was lowered and raised again between two rounds still binds the backups of its time."""
    chosen = []
    for tenant in tenants.organisations():
        with in_tenant(tenant.id):
            chosen += desk.backup_days_chosen()
    return chosen


def _is_still_needed(left: Folder) -> bool:
    """A folder that is missing may be on a disk that is only unplugged."""
    if not left.path.is_dir() or left.backups():
        return True
    left.vault_copy.unlink(missing_ok=True)
    return False


def _is_due(current: Folder, days: int) -> bool:
    now, interval = timezone.now(), min(EVERY, timedelta(days=days) / 2)  # one has to outlive the next
    is_fresh = any(now - interval < each.taken_at <= now for each in current.backups())
    lacks_vault = vault_file.is_used() and not current.vault_copy.exists()
    return days > 0 and (lacks_vault or not is_fresh)


def _back_up(current: Folder, days: int, cipher: Cipher) -> None:
    # Without its parents: where those are missing, the disk that was meant is probably not mounted.
    current.path.mkdir(mode=0o700, exist_ok=True)
    now = timezone.now().replace(microsecond=0)
    backup = Backup(now, now + timedelta(days=days))
    file = current.file_of(backup)
    try:
        saving.back_up(file)
    except (DatabaseError, psycopg.Error) as error:
        raise SetupError(
            f"The database could not be read ({type(error.__cause__ or error).__name__})."
        ) from None
    try:
        tending.copy_vault(current, now=True)  # afterwards, since it has to be at least as new
        is_checked = _tried(current, backup, cipher)
    except (SetupError, OSError) as error:
        file.unlink()
        raise SetupError(f"The new backup would not have restored, and was not kept. {error}") from None
    if is_checked:
        current.relabel(backup, replace(backup, is_checked=True))


def _try_again(current: Folder, cipher: Cipher) -> None:
    for newest in current.backups()[-1:]:
        if not newest.is_checked and _tried(current, newest, cipher):
            current.relabel(newest, replace(newest, is_checked=True))


def _tried(current: Folder, backup: Backup, cipher: Cipher) -> bool:
    """Return False if the database has no room for the trial or breaks it off: the file may be sound."""
    try:
        if settings.LOCAL_STORAGE and disk.room(settings.LOCAL_STORAGE).spare < trial.room_needed():
            return False
        trial.try_out(current.file_of(backup), cipher, current.vault_copy if vault_file.is_used() else None)
    except DatabaseError:
        return False
    return True
