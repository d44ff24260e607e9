from uuid import UUID

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils.translation import gettext_lazy as _

from audit.columns import Column, person_id
from governance.fields import EncryptedField, records_key
from governance.models import Hold, TenantRow
from governance.models.base import isolation
from workflows.models.privacy import PrivacyRequest

KEEPING_GROUNDS = {"anonymous": _("It says nothing about anyone"), **dict(Hold.Ground.choices)}


class Erasure(TenantRow):
    """How far an accepted erasure has come. It has its request's id, and holds nothing but ids and counts."""

    class Step(models.TextChoices):
        """In order. The last three are where it rests."""

        FENCE = "fence", _("Waiting for writes in flight")
        SHARED = "shared", _("Dealing with shared memories")
        WITHDRAW = "withdraw", _("Taking their memories out of use")
        ROWS = "rows", _("Deleting their data")
        CLOSE = "close", _("Checking that nothing is left")
        KEY = "key", _("Destroying their key")
        CONFIRM = "confirm", _("Looking again")
        RECEIPT = "receipt", _("Signing the receipt")
        HELD = "held", _("Waiting for a hold to end")
        UNDECIDED = "undecided", _("Waiting for a decision on shared memories")
        DONE = "done", _("Done")

    request = models.OneToOneField(PrivacyRequest, models.CASCADE, related_name="+")
    # This is None for someone of whom nothing was known.
    subject_id = person_id(models.UUIDField(null=True), follows_merge=False)
    # These are copied from the person's row before it is deleted.
    merged_ids = person_id(ArrayField(models.UUIDField(), default=list), follows_merge=False)
    step = models.CharField(choices=Step, default=Step.FENCE)
    table = Column.EVIDENCE(models.CharField(blank=True))  # the one that is being emptied
    counts = Column.EVIDENCE(models.JSONField(default=dict))  # of deleted rows, by table
    remaining = models.PositiveIntegerField(default=0)  # an estimate, for the progress bar
    # Shared memories that went whole, that lost only the person's wordings, and that wait for a ruling.
    erased_ids = Column.EVIDENCE(ArrayField(models.UUIDField(), default=list))
    trimmed_ids = Column.EVIDENCE(ArrayField(models.UUIDField(), default=list))
    undecided_ids = Column.EVIDENCE(ArrayField(models.UUIDField(), default=list))
    decide_by = models.DateTimeField(null=True)
    hold_ids = Column.EVIDENCE(ArrayField(models.UUIDField(), default=list))  # that it waits for
    key_destroyed_at = models.DateTimeField(null=True)
    receipt = Column.SETUP(models.TextField(blank=True))  # a signed note
    translations = Column.SETUP(
        models.JSONField(default=dict, db_default={})
    )  # of its sentences, by language

    class Meta:
        constraints = [isolation()]
        indexes = [
            models.Index(fields=["tenant"], condition=~models.Q(hold_ids=[]), name="erasure_under_hold"),
            models.Index(fields=["tenant"], condition=~models.Q(undecided_ids=[]), name="erasure_undecided"),
        ]

    @property
    def all_ids(self) -> list[UUID]:
        """Each names the person in events, and is the id of one of their keys."""
        return [self.subject_id, *self.merged_ids] if self.subject_id else []

    @property
    def is_resting(self) -> bool:
        return self.step in {self.Step.HELD, self.Step.UNDECIDED, self.Step.DONE}


class Viewing(TenantRow):
    """The wordings that a preview last showed to an officer, whose approval then decides on them."""

    request = models.ForeignKey(PrivacyRequest, models.CASCADE, "+", db_index=False)
    staff_id = Column.EVIDENCE(models.UUIDField())
    version_ids = Column.EVIDENCE(ArrayField(models.UUIDField(), default=list))

    class Meta:
        constraints = [
            isolation(),
            models.UniqueConstraint(fields=["request", "staff_id"], name="viewing_once"),
        ]


class Ruling(TenantRow):
    """What was decided about a shared memory that came from the person."""

    class Choice(models.TextChoices):
        ERASE = "erase", _("Erase it")
        REWRITE = "rewrite", _("Rewrite it, to be approved again")
        KEEP = "keep", _("Keep it")

    request = models.ForeignKey(PrivacyRequest, models.CASCADE, "+", db_index=False)
    memory_id = Column.EVIDENCE(models.UUIDField())  # a global memory is in another tenant
    choice = models.CharField(choices=Choice)
    ground = models.CharField(choices=KEEPING_GROUNDS, blank=True)
    reason: EncryptedField[str] = EncryptedField(key=records_key, default=str)
    replacement_id = Column.EVIDENCE(models.UUIDField(null=True))  # the proposal that a rewrite made
    decided_by_id = Column.EVIDENCE(models.UUIDField(null=True))

    class Meta:
        constraints = [
            isolation(),
            models.UniqueConstraint(fields=["request", "memory_id"], name="ruling_once"),
        ]
