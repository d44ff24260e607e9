from typing import Any

from django.db.models import Model

VAULT = "vault"
OWNER = "owner"


class VaultRouter:
    """Sends the vault's models to their own database, and all other migrations to the owner's role."""

    def db_for_read(self, model: type[Model], **hints: Any) -> str | None:
        return VAULT if model._meta.app_label == VAULT else None

    db_for_write = db_for_read

    def allow_migrate(self, db: str, app_label: str, **hints: Any) -> bool:
        return db == (VAULT if app_label == VAULT else OWNER)
