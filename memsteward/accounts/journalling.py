"""Keeps an account's password and second factors across a restore.

Django and django-allauth save these rows in many places and announce only some, so every save is listened to.
"""

from collections.abc import Collection
from typing import Any
from uuid import UUID

from allauth.mfa.models import Authenticator
from django.db.models.signals import post_delete, post_save
from django.dispatch import receiver

from governance.journal import records
from governance.models import User
from governance.tenancy import INSTALLATION_ID

_ONLY_NOTES_A_USE = [{"last_login"}, {"last_used_at"}]


@records.register
class AccountRecord(records.Record[User]):
    model = User
    parts = {Authenticator: "user"}

    def tenant_id(self, row: User) -> UUID:
        return INSTALLATION_ID


@receiver(post_save, sender=User)
@receiver([post_save, post_delete], sender=Authenticator)
def _changed(
    instance: User | Authenticator, update_fields: Collection[str] | None = None, **signal: Any
) -> None:
    if update_fields not in _ONLY_NOTES_A_USE:
        user_id = instance.id if isinstance(instance, User) else instance.user_id
        records.keep(User, [user_id], INSTALLATION_ID)
