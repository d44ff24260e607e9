"""The drill's steps: plant, back up, erase, restore, search."""

from collections import Counter
from pathlib import Path
from uuid import UUID

from django.apps import apps

from audit.columns import Column
from governance.models.base import found
from governance.people import subjects
from governance.tenancy import in_tenant
from governance.vault import keys
from governance.vault.models import Key
from governance.vault.router import OWNER
from memories.search import cache
from memsteward.operations.backups import restoring, saving, tables
from memsteward.operations.drill import files, planting, searching
from memsteward.operations.drill.company import Company
from memsteward.operations.drill.planting import Person
from memsteward.operations.drill.promises import Bystander
from memsteward.operations.drill.report import Report, StoreLine
from memsteward.operations.drill.searching import Searcher
from memsteward.operations.local import progress
from workflows import inventory


def rehearse(folder: Path) -> Report:
    """`folder` holds the whole installation. The backups are put there too."""
    drill = Rehearsal(folder)
    for title, step in (
        ("Planting markers, and backing up", drill.plant),
        ("Erasing one person", drill.erase),
        ("Restoring the backup", drill.restore),
        ("Searching every file, with every key that is left", drill.search),
    ):
        with progress.step(title):
            step()
    return drill.report


class Rehearsal:
    def __init__(self, folder: Path) -> None:
        self.report = Report()
        self._folder, self._old = folder, folder / "old.backup"
        self._company, self._leaver, self._stayer = Company(), Person(), Person()
        self._bystander = Bystander(self._company)

    def plant(self) -> None:
        system = self._company.system
        planting.plant(self._company, self._leaver, self._stayer)
        tables.execute("ANALYZE")  # the planner's statistics keep samples of columns
        saving.back_up(self._old)
        self._planted = _by_store(self._old, self._leaver.marker)
        with in_tenant(system.tenant_id):
            self._subject_id = found(subjects.find_subject(system, self._leaver.marker)).id
        self._wrapped_key = bytes(Key.objects.get(id=self._subject_id).wrapped)

    def erase(self) -> None:
        company = self._company
        self._bystander.change_things()
        company.officer.post(f"/holds/{self._leaver.hold_id}/release", reason="The drill goes on")
        self._request_id = company.request("erasure", self._leaver.marker)
        company.confirm_paper_files(self._request_id)
        company.work()
        self._check_completed("The erasure completed")
        self._in_old_backup = _by_store(self._old, self._leaver.marker)
        self._after_erasure, self._rows = self._in_the_database("erased"), _rows_of(self._subject_id)

    def restore(self) -> None:
        company, stayer, report = self._company, self._stayer, self.report
        newer = company.remember(stayer.marker, "Walks the dog at dawn")
        restoring.restore(self._old)
        keys.cipher.cache_clear()  # a real restore is followed by new processes
        cache.clear()
        gone = not company.recalled(self._leaver.marker, "dog")
        report.checks += [
            ("After the restore, they are not recalled", gone),
            *self._bystander.before_any_job(),
        ]
        company.work()
        report.checks += self._bystander.after_the_jobs()
        self._check_completed("The erasure is still on record as completed")
        recalled = company.recalled(stayer.marker, "dog")
        report.controls += [
            ("The other person is still recalled", stayer.memory_id in recalled),
            ("What was written after the backup is not, so the restore took place", newer not in recalled),
        ]

    def search(self) -> None:
        readable = self._in_old_backup, self._after_erasure, self._in_the_database("restored")
        counts = self._planted, *readable, self._rows | _rows_of(self._subject_id)
        # What no backup holds cannot be counted in one. The search of the files covers it.
        backed_up = [
            each for each in inventory.tables() if each.model._meta.db_table not in tables.SHORT_LIVED
        ]
        listed = {each.label for each in backed_up if each.content or each.columns(Column.UPLOAD)}
        self.report.stores = [
            StoreLine(label, *(each[label] for each in counts))
            for label in sorted(listed.union(*(+each for each in counts)))
        ]
        files.search(self.report, self._folder, self._leaver.marker, self._stayer.marker, self._wrapped_key)

    def _check_completed(self, claim: str) -> None:
        self.report.checks.append((claim, self._company.status_of(self._request_id) == "completed"))

    def _in_the_database(self, name: str) -> Counter[str]:
        backup = self._folder / f"{name}.backup"
        saving.back_up(backup)
        return _by_store(backup, self._leaver.marker)


def _by_store(backup: Path, marker: str) -> Counter[str]:
    searcher = Searcher()
    labels = {model._meta.db_table: model._meta.label for model in apps.get_models()}
    return Counter(
        {
            labels.get(table, table): searcher.count(rows, marker)[0]
            for table, rows in searching.tables_in(backup)
        }
    )


def _rows_of(subject_id: UUID) -> Counter[str]:
    """Counted as the tables' owner, from whom no row is hidden."""
    return Counter(
        {
            table.label: table.model._base_manager.using(OWNER).filter(**{table.person: subject_id}).count()
            for table in inventory.tables()
            if table.person
        }
    )
