"""Classes every stored column, so that export and erasure cannot overlook one.

Each module here lists the `TABLES` of one area. A test compares them with the models: a new column fails it
until it is listed.
"""

from importlib import import_module
from pkgutil import iter_modules

from workflows.inventory.table import Holds, Table

__all__ = ["TABLES", "Holds", "Table"]

TABLES: dict[str, Table] = {
    label: table
    for area in iter_modules(__path__)
    if area.name != "table"
    for label, table in import_module(f"{__name__}.{area.name}").TABLES.items()
}
