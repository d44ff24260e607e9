"""The health page's findings, and what only a command can afford: loading the model, and calling out."""

from dataclasses import replace

from django.core.mail import get_connection
from django.db import DatabaseError, InterfaceError

from memories.language import embedding, encoder
from memsteward.config import environment
from memsteward.config.environment import SetupError
from memsteward.operations import preflight
from memsteward.operations.backups import folder, rounds, vault_file
from memsteward.operations.local import locks
from workflows.health import backups, checks, machine
from workflows.health.findings import Check, Finding, Level


def examine(trouble: str) -> list[Finding]:
    """`trouble` says why the installation could not be opened, if so."""
    try:
        findings = _without_database(trouble) if trouble else _with_database()
    except (SetupError, DatabaseError, InterfaceError) as error:
        findings = _without_database(str(error).strip())
    closer = {
        Check.WORKERS: _unless_stopped,
        Check.SEALING: _unless_stopped,
        Check.MODEL: _try_model,
        Check.MAIL: _try_mail,
        Check.BACKUP: _look_in_folder,
    }
    return [closer[each.check](each) if each.check in closer else each for each in findings]


def _with_database() -> list[Finding]:
    if vault_file.is_used() and not environment.vault_file().exists():  # connecting would make an empty one
        raise SetupError(f"There is no vault at {environment.vault_file()}, and no MEMSTEWARD_VAULT_URL.")
    preflight.check_migrated()
    preflight.check_master_key()
    summary = "The database and the vault answer and are up to date, and the master key fits."
    return [Finding(Check.DATABASE, Level.OK, summary), *checks.of_installation()]


def _without_database(trouble: str) -> list[Finding]:
    fix = "Mend that, and run this again. If the disk is full, start there."
    unknown = "This cannot be seen without the database."
    return [
        Finding(Check.DATABASE, Level.FAILING, "The database or the vault cannot be used.", fix, trouble),
        Finding(Check.WORKERS, Level.UNKNOWN, unknown),
        Finding(Check.SEALING, Level.UNKNOWN, unknown),
        machine.check_model(),
        machine.check_mail(),
        machine.check_disk(),
        Finding(Check.BACKUP, Level.UNKNOWN, unknown),
    ]


def _unless_stopped(found: Finding) -> Finding:
    """A heartbeat stays fresh for a while after its process has ended. The lock does not."""
    lock = environment.data_dir() / "up.lock"
    # Only with a vault in a file is `up` sure to be what runs the workers.
    if vault_file.is_used() and not (lock.exists() and locks.is_held(lock)):
        return Finding(found.check, Level.FAILING, "Memsteward is not running.", "Run: memsteward up")
    return found


def _try_model(found: Finding) -> Finding:
    if found.level == Level.FAILING:
        return found
    if encoder.load() is None:
        fix = f"Remove {machine.check_model().detail}. {machine.how_to_get_the_model()}"
        return Finding(Check.MODEL, Level.FAILING, "The model that reads text does not load.", fix)
    if embedding.model_name() and embedding.embed("Is the model there?") is None:
        summary = f"{embedding.model_name()} gives no embedding, so recall goes by keywords."
        fix = "Run memsteward fetch-model, or check MEMSTEWARD_EMBEDDING_URL and its key."
        return Finding(Check.MODEL, Level.FAILING, summary, fix)
    return replace(found, summary=f"{found.summary} It loads.")


def _try_mail(found: Finding) -> Finding:
    if found.level != Level.OK:
        return found
    try:
        with get_connection():
            return replace(found, summary=f"{found.summary} It accepted a connection; nothing was sent.")
    except OSError as error:  # which SMTP's errors are too
        summary = f"The mail server could not be reached, or refused us ({type(error).__name__})."
        fix = "Check the host, port, encryption and password in MEMSTEWARD_EMAIL_URL."
        return Finding(Check.MAIL, Level.FAILING, summary, fix, found.detail)


def _look_in_folder(found: Finding) -> Finding:
    """The files may have gone since the last round reported them."""
    current = next((each for each in folder.used() if each.path == folder.chosen_path()), None)
    if current is None:
        return found
    seen = rounds.describe(current)
    if found.level != Level.UNKNOWN:
        last = backups.reported()
        seen = replace(seen, days=last.days, shortest=last.shortest, problem=seen.problem or last.problem)
    return backups.judge(seen)
