"""Keeps the newest copy of a record in the journal, so that a restore puts it back as it last stood.

A record is a row and its parts, such as a request and its steps. Whenever an audit event names a registered
kind of row, that record is copied. The copy is made just after the commit and before the caller is answered,
so it is never of a change that rolled back. Earlier copies are emptied, which lets the journal forget what
the database forgets, such as a replaced password.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextvars import ContextVar
from typing import Any, ClassVar, Generic, TypeVar
from uuid import UUID

from django.apps import apps
from django.db import IntegrityError, models, transaction

from audit.vocabulary import Action
from governance import journal
from governance.db.locks import lock_name
from governance.journal import people
from governance.journal.columns import Columns, columns_of, row_from
from governance.models import Subject
from governance.tenancy import current_tenant_id, in_tenant
from governance.vault.models import JournalEntry

M = TypeVar("M", bound=models.Model)

_PREFIX = "record."


class Record(Generic[M]):
    """Says how one kind of row is copied and put back."""

    model: type[M]
    # Each model whose rows belong to it, with the lookup from there to its id. Parents come first.
    parts: ClassVar[Mapping[type[models.Model], str]] = {}
    unchanged_by: ClassVar[Collection[Action]] = ()

    @property
    def kind(self) -> str:
        return _PREFIX + self.model._meta.label_lower

    def tenant_id(self, row: Any) -> UUID:
        tenant_id: UUID = row.tenant_id
        return tenant_id

    def columns(self, row: M) -> Columns:
        return columns_of(row)

    def needs(self, row: M) -> Iterable[models.Model]:
        """Return the rows that it cannot do without. They are added if missing, and never overwritten."""
        return ()

    def people(self, row: M) -> Iterable[UUID | None]:
        """Return the ids of the people whom it is about, who may be newer than the backup too."""
        return ()

    def prepare(self, row: M) -> bool:
        """Fit the copy to the restored database. Return False to leave the database as it is."""
        return True

    def finish(self, row: M) -> None:
        """Do what follows from the record being back."""


RECORDS: dict[type[models.Model], Record[Any]] = {}
_changed: ContextVar[dict[UUID, dict[Record[Any], set[UUID]]]] = ContextVar("changed")


def register(kind: type[Record[M]]) -> type[Record[M]]:
    record = RECORDS[kind.model] = kind()
    journal.replays(record.kind)(lambda entry: _put_back(record, entry))
    return kind


def notice(action: Action, resource: models.Model | None) -> None:
    """Copy the record that an audit event names, if the event can have changed it."""
    if resource and (record := RECORDS.get(type(resource))) and action not in record.unchanged_by:
        keep(record.model, [resource.pk], record.tenant_id(resource))


def keep(model: type[models.Model], ids: Iterable[UUID], tenant_id: UUID | None = None) -> None:
    """Copy these records once the transaction commits. Call it for a change whose event names something else.

    One that has been deleted by then is copied as deleted.
    """
    if journal.is_replaying():
        return  # the database is still behind the copies that come later
    changed = _changed.get({})
    _changed.set(changed)
    changed.setdefault(tenant_id or current_tenant_id(), {}).setdefault(RECORDS[model], set()).update(ids)
    transaction.on_commit(_copy_changed)


def newest(model: type[M], row_id: UUID) -> M | None:
    """Return the row as it was last copied, unsaved."""
    entry = _newest_entry(RECORDS[model], row_id)
    columns = _opened(entry)["row"] if entry else None
    return row_from(model, columns) if columns else None


def bring_back(model: type[models.Model], row_id: UUID) -> bool:
    """Return whether the row exists, having put it back ahead of its turn if it was missing."""
    wanted = model._base_manager.filter(pk=row_id)
    if wanted.exists():
        return True
    if model in RECORDS and (entry := _newest_entry(RECORDS[model], row_id)):
        with in_tenant(entry.tenant_id):
            journal.make_again(entry)
    return wanted.exists()


def are_kept() -> bool:
    """Return False for a journal that only an earlier release has written to."""
    return JournalEntry.objects.filter(kind__startswith=_PREFIX).exists()


def plural_name(kind: str) -> str:
    """Return what to call journal entries of this kind, for people."""
    names = {record.kind: model._meta.verbose_name_plural for model, record in RECORDS.items()}
    return str(names.get(kind, "other records"))


def is_outdated(entry: JournalEntry) -> bool:
    """Return whether this is a copy that was emptied when a newer one was made."""
    return entry.kind.startswith(_PREFIX) and not entry.facts


def _copy_changed() -> None:
    """Copy every changed record as the database has it now. Later calls for one commit find nothing left."""
    changed = _changed.get({})
    while changed:
        tenant_id = next(iter(changed))
        _copy(tenant_id, changed.pop(tenant_id))


def _copy(tenant_id: UUID, changed: Mapping[Record[Any], Collection[UUID]]) -> None:
    with in_tenant(tenant_id):
        lock_name(b"records" + tenant_id.bytes)  # so that a later copy is never of an earlier state
        changes: list[journal.Change] = []
        outdated: list[UUID] = []
        for record, ids in changed.items():
            for batch in journal.batches(ids):
                earlier = dict(_copies(record).filter(target_id__in=batch).values_list("id", "target_id"))
                contents = {each: {"row": None} for each in earlier.values()} | _read(record, batch)
                changes += [_sealed(record, row_id, content) for row_id, content in contents.items()]
                outdated += earlier
        journal.write_all(changes)
        for batch in journal.batches(outdated):
            JournalEntry.objects.filter(id__in=batch).update(facts={})


def _read(record: Record[Any], ids: Collection[UUID]) -> dict[UUID, dict[str, Any]]:
    rows = list(record.model._base_manager.filter(pk__in=ids))
    parts: dict[UUID, dict[str, list[Columns]]] = defaultdict(lambda: defaultdict(list))
    subject_ids = {each for row in rows for each in record.people(row) if each}
    for model, lookup in record.parts.items():
        for part in model._base_manager.filter(**{f"{lookup}__in": ids}).annotate(whose=models.F(lookup)):
            parts[part.whose][model._meta.label].append(columns_of(part))
    for subject_id in Subject.objects.filter(id__in=subject_ids, erased_at=None).values_list("id", flat=True):
        people.keep(subject_id)
    return {
        row.pk: {
            "row": record.columns(row),
            "needs": [(each._meta.label, columns_of(each)) for each in record.needs(row)],
            "parts": {model._meta.label: parts[row.pk][model._meta.label] for model in record.parts},
        }
        for row in rows
    }


def _put_back(record: Record[Any], entry: JournalEntry) -> None:
    content = _opened(entry)
    if content["row"] is None:
        record.model._base_manager.filter(pk=entry.target_id).delete()
        return
    row = row_from(record.model, content["row"])
    try:
        with transaction.atomic():
            if not record.prepare(row):
                return
            for label, columns in content["needs"]:
                needed = row_from(apps.get_model(label), columns)
                type(needed)._base_manager.bulk_create([needed], ignore_conflicts=True)
            if not _save(record.model, [row], content["row"]):
                return
            _replace_parts(record, row.pk, content["parts"])
    except IntegrityError:
        raise journal.Conflicting from None
    record.finish(row)


def _replace_parts(record: Record[Any], row_id: UUID, copied: Mapping[str, list[Columns]]) -> None:
    for model, lookup in record.parts.items():
        if (stored := copied.get(model._meta.label)) is None:
            continue  # the copy is from a release in which this was no part
        parts = [row_from(model, columns) for columns in stored]
        if isinstance(model._meta.pk, models.AutoField):
            for part in parts:
                part.pk = None  # on a new machine, the sequence would give its number out again
        present = model._base_manager.filter(**{lookup: row_id})
        present.exclude(pk__in=[part.pk for part in parts if part.pk]).delete()
        if parts:
            _save(model, parts, stored[0])


def _save(model: type[models.Model], rows: Sequence[models.Model], columns: Collection[str]) -> bool:
    """Insert or overwrite the rows, except those whose parent is gone. Return whether there were any."""
    fields = model._meta.concrete_fields
    for field in fields:
        if isinstance(field, models.ForeignKey) and getattr(field, "db_constraint", True):
            rows = _with_parent(rows, field)
    copied = [field.name for field in fields if field.attname in columns and not field.primary_key]
    model._base_manager.bulk_create(
        rows, batch_size=1000, update_conflicts=True, unique_fields=["pk"], update_fields=copied
    )
    return bool(rows)


def _with_parent(rows: Sequence[models.Model], field: "models.ForeignKey[Any, Any]") -> list[models.Model]:
    parent: Any = field.related_model
    wanted = {getattr(row, field.attname) for row in rows} - {None}
    missing = wanted - set(parent._base_manager.filter(pk__in=wanted).values_list("pk", flat=True))
    gone = {each for each in missing if not bring_back(parent, each)}
    for row in rows:
        if getattr(row, field.attname) in gone and field.remote_field.on_delete is models.SET_NULL:
            setattr(row, field.attname, None)
    return [row for row in rows if getattr(row, field.attname) not in gone]


def _copies(record: Record[Any]) -> models.QuerySet[JournalEntry]:
    return JournalEntry.objects.filter(kind=record.kind, facts__has_key="sealed")


def _newest_entry(record: Record[Any], row_id: UUID) -> JournalEntry | None:
    return _copies(record).filter(target_id=row_id).order_by("position").last()


def _sealed(record: Record[Any], row_id: UUID, content: Mapping[str, Any]) -> journal.Change:
    sealed = journal.seal(content, journal.place(record.kind, row_id))
    return journal.Change(record.kind, row_id, {"sealed": sealed})


def _opened(entry: JournalEntry) -> Any:
    return journal.unseal(entry.facts["sealed"], journal.place(entry.kind, entry.target_id))
