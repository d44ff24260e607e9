"""Row-level security as a model constraint, so that migrations carry it like any other.

It lives in the lowest app because the event log needs it as much as the tables above.
"""

from typing import Any

from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.models import BaseConstraint

TENANT_SETTING = "memsteward.tenant"
_TENANT = f"NULLIF(current_setting('{TENANT_SETTING}', true), '')::uuid"


class TenantIsolation(BaseConstraint):
    """Confines the app's role to the rows of the tenant that its transaction has entered.

    `open_before_entry` is for tables that tell us which tenant to enter, such as key digests: they are
    confined only once one has been. `also_readable` is SQL for rows that every tenant may read.
    """

    def __init__(self, *, name: str, open_before_entry: bool = False, also_readable: str = "") -> None:
        super().__init__(name=name)
        self.open_before_entry = open_before_entry
        self.also_readable = also_readable

    def constraint_sql(self, model: Any, schema_editor: Any) -> Any:
        # A policy cannot be part of CREATE TABLE.
        schema_editor.deferred_sql.append(self.create_sql(model, schema_editor))

    def create_sql(self, model: Any, schema_editor: Any) -> Any:
        table, own, shared = self._names(model, schema_editor)
        rule = f"tenant_id = {_TENANT}" + (f" OR {_TENANT} IS NULL" if self.open_before_entry else "")
        sql = f"ALTER TABLE {table} ENABLE ROW LEVEL SECURITY; CREATE POLICY {own} ON {table} USING ({rule})"
        if self.also_readable:
            sql += f"; CREATE POLICY {shared} ON {table} FOR SELECT USING ({self.also_readable})"
        return sql

    def remove_sql(self, model: Any, schema_editor: Any) -> Any:
        table, own, shared = self._names(model, schema_editor)
        return f"DROP POLICY {own} ON {table}; DROP POLICY IF EXISTS {shared} ON {table}"

    def _names(self, model: Any, schema_editor: BaseDatabaseSchemaEditor) -> list[str]:
        names = model._meta.db_table, self.name, f"{self.name}_shared"
        return [schema_editor.quote_name(name) for name in names]

    def validate(self, *args: Any, **kwargs: Any) -> None:
        """Only the database enforces this constraint."""

    def deconstruct(self) -> Any:
        path, args, kwargs = super().deconstruct()
        options = {"open_before_entry": self.open_before_entry, "also_readable": self.also_readable}
        return path, args, kwargs | {name: value for name, value in options.items() if value}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, TenantIsolation) and self.deconstruct() == other.deconstruct()
