"""Whoever a memory can belong to.

A subject, team, application or tenant has the same id as its `Owner` row and as its key in the vault.
"""

from typing import Any
from uuid import UUID

from django.contrib.postgres.fields import ArrayField
from django.db import models

from audit.columns import Column, person_id
from governance.fields import EncryptedField, own_key, subjects_key
from governance.languages import Language
from governance.models.base import TenantRow, isolation
from governance.tenancy import INSTALLATION_ID
from governance.vocabulary import AliasType, Scope


class Owner(TenantRow):
    """The row that every change to an owner's memories locks. `generation` counts those changes."""

    scope = models.CharField(choices=Scope)
    generation = models.BigIntegerField(default=0)

    class Meta:
        constraints = [isolation(also_readable=f"id = '{INSTALLATION_ID}'")]
        indexes = [models.Index(fields=["tenant", "created_at"], name="owner_by_time")]


class Subject(TenantRow):
    """A person remembered."""

    lookup = Column.DIGEST(models.BinaryField())
    # If their id is an email address or a phone number, this is made from its normal form.
    normal_lookup = Column.DIGEST(models.BinaryField(null=True))
    external_id: EncryptedField[str] = EncryptedField(key=own_key)
    choices: EncryptedField[dict[str, Any] | None] = EncryptedField(key=own_key, null=True)
    # The privacy requests that restrict the use of their data.
    restricted_by = Column.EVIDENCE(ArrayField(models.UUIDField(), default=list))
    # From then on their id no longer finds them. The row stays until all else is gone, which a hold delays.
    erased_at = models.DateTimeField(null=True)
    afresh_since = models.DateTimeField(null=True)  # when someone of this id was last erased
    # The people who were merged into this one. Older events name them, and their keys open what they brought.
    merged_ids = person_id(ArrayField(models.UUIDField(), default=list), follows_merge=False)
    indexed = models.BooleanField(default=False)  # whether their ids have their match keys

    erased_with = "id"

    class Meta:
        constraints = [
            isolation(),
            models.UniqueConstraint(
                fields=["tenant", "lookup"], condition=models.Q(erased_at=None), name="subject_once"
            ),
        ]
        indexes = [
            models.Index(
                fields=["tenant", "lookup"],
                condition=models.Q(erased_at__isnull=False),
                name="subject_leaving",
            ),
            models.Index(
                fields=["normal_lookup"],
                condition=models.Q(normal_lookup__isnull=False),
                name="subject_by_normal_form",
            ),
            models.Index(fields=["tenant", "created_at", "id"], name="subject_by_time"),
            models.Index(fields=["tenant"], condition=~models.Q(restricted_by=[]), name="subject_restricted"),
            models.Index(fields=["tenant"], condition=~models.Q(merged_ids=[]), name="subject_merged"),
            models.Index(fields=["tenant"], condition=models.Q(indexed=False), name="subject_to_index"),
        ]

    @property
    def all_ids(self) -> list[UUID]:
        return [self.id, *self.merged_ids]


class Alias(TenantRow):
    """Another id of a person, which finds them as their own does."""

    subject = models.ForeignKey(Subject, models.CASCADE, "aliases")
    type = models.CharField(choices=AliasType)
    value: EncryptedField[str] = EncryptedField(key=subjects_key)  # as it was given
    lookup = Column.DIGEST(models.BinaryField(db_index=True))  # of its normal form
    ended = models.BooleanField(default=False)  # the person's erasure has begun, so it is free to use again

    class Meta:
        verbose_name_plural = "aliases"
        ordering = ["created_at"]
        constraints = [
            isolation(),
            models.UniqueConstraint(
                fields=["tenant", "lookup"], condition=models.Q(ended=False), name="alias_once"
            ),
        ]


class Team(TenantRow):
    slug = Column.SETUP(models.SlugField(db_index=False))
    name = Column.SETUP(models.CharField())
    # The identity provider's groups whose members it has. With none, its members are kept by hand.
    groups = Column.SETUP(ArrayField(models.CharField(), default=list, db_default=[]))

    class Meta:
        constraints = [isolation(), models.UniqueConstraint(fields=["tenant", "slug"], name="team_once")]

    def __str__(self) -> str:
        return self.name


class TeamMember(TenantRow):
    team = models.ForeignKey(Team, models.CASCADE, "members", db_index=False)
    subject = models.ForeignKey(Subject, models.CASCADE, "memberships")

    class Meta:
        constraints = [isolation(), models.UniqueConstraint(fields=["team", "subject"], name="member_once")]


class Application(TenantRow):
    slug = Column.SETUP(models.SlugField(db_index=False))

    class Meta:
        constraints = [
            isolation(),
            models.UniqueConstraint(fields=["tenant", "slug"], name="application_once"),
        ]

    def __str__(self) -> str:
        return self.slug


class PortalLink(TenantRow):
    """A single-use link. Redeeming it swaps its token for the visit's, and moves `expires_at`."""

    subject = models.ForeignKey(Subject, models.CASCADE, "+")
    digest = Column.CREDENTIAL(models.BinaryField(unique=True))
    trace_id = Column.EVIDENCE(models.UUIDField(null=True))  # to land on why an answer was given
    language = models.CharField(choices=Language, blank=True, db_default="", default="")
    return_url: EncryptedField[str | None] = EncryptedField(key=subjects_key, null=True)
    address: EncryptedField[str | None] = EncryptedField(
        key=subjects_key, null=True
    )  # shown at the front door
    redeemed_at = models.DateTimeField(null=True)
    expires_at = models.DateTimeField()

    before_entry = models.Manager["PortalLink"]()

    class Meta:
        constraints = [isolation(open_before_entry=True)]
