from typing import TYPE_CHECKING, Any

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils.translation import gettext_lazy as _

from audit.columns import Column, person_id
from governance.fields import EncryptedField, records_key
from governance.models import TenantRow
from governance.models.base import isolation
from workflows.models.privacy import PrivacyRequest
from workflows.models.stores import KINDS, Kind, Limit, Store


def copy_key(row: Any) -> Any:
    """Use the person's key or, for someone unknown who has none, the key of the copy's `Errand`."""
    return row.subject_id or row.errand_id


class Connection(TenantRow):
    """A store outside Memsteward that holds memory about the same people."""

    name = Column.SETUP(models.CharField())
    kind = Column.EVIDENCE(models.CharField())
    settings: EncryptedField[dict[str, str]] = EncryptedField(key=records_key)
    checked_at = models.DateTimeField(null=True)
    problem = Column.EVIDENCE(models.CharField(blank=True))  # as of then, in our own words
    test_failed = models.BooleanField(default=False)  # only another test, or new settings, can clear that
    proven_at = models.DateTimeField(null=True)  # when these settings first found someone
    limits = Column.EVIDENCE(ArrayField(models.CharField(), default=list))  # as of the last test
    revision = models.PositiveIntegerField(default=0)  # of the settings

    if TYPE_CHECKING:
        passes: models.Manager["Pass"]
        errands: models.Manager["Errand"]

    class Meta:
        constraints = [isolation()]

    def __str__(self) -> str:
        return self.name

    @property
    def of_kind(self) -> Kind:
        return KINDS[self.kind]

    @property
    def store(self) -> Store | None:
        return self.of_kind.store(self.settings) if self.of_kind.store else None

    @property
    def health(self) -> str:
        if self.of_kind.is_manual:
            return "manual"
        if self.checked_at is None:
            return "untested"
        return "failing" if self.problem else "working" if self.proven_at else "unverified"

    @property
    def warnings(self) -> list[str]:
        return [str(Limit(each).label) for each in self.limits]

    @property
    def open_settings(self) -> dict[str, str]:
        return {
            each.name: self.settings.get(each.name, "") for each in self.of_kind.settings if not each.secret
        }


class Errand(TenantRow):
    """What one privacy request needs of one connection, and what came of it."""

    class Result(models.TextChoices):
        PENDING = "pending", _("Under way")
        FOR_STAFF = "for_staff", _("For staff to do")
        UNREACHABLE = "unreachable", _("Trying again")
        REMAINING = "remaining", _("Still there")
        UNVERIFIED = "unverified", _("Search not verified")
        UNDECIDED = "needs_decision", _("Needs a decision")
        HELD = "held", _("Under a hold")
        ERASED = "erased", _("Erased")
        UNLISTED = "no_longer_listed", _("No longer listed")
        COPIED = "copied", _("Copied")
        NOTHING = "nothing_found", _("Nothing found")
        BY_HAND = "confirmed_by_staff", _("Confirmed by staff")
        DROPPED = "dropped", _("No longer needed")
        LEFT = "left", _("Left as it is")

    class Decision(models.TextChoices):
        """On items that may be newer than the erasure, or someone else's."""

        INCLUDE = "include", _("The request covers them")
        LEAVE = "leave", _("The request does not cover them")

    MISFILED = "misfiled"  # the kind of an errand to our own store, for items under another person

    request = models.ForeignKey(PrivacyRequest, models.CASCADE, "+")
    # The name and kind are kept here as well, since a receipt outlives the connection.
    connection = models.ForeignKey(Connection, models.SET_NULL, "errands", null=True)
    name = Column.SETUP(models.CharField())
    kind = Column.EVIDENCE(models.CharField())
    result = models.CharField(choices=Result, default=Result.PENDING)
    found = models.PositiveIntegerField(null=True)
    ids_asked = models.PositiveIntegerField(default=1)
    newer = models.PositiveIntegerField(default=0)  # items dated after the erasure began, which stay
    doubtful = models.PositiveIntegerField(default=0)  # items that wait for a decision, or that it has left
    decision = models.CharField(choices=Decision, blank=True)
    decided_at = models.DateTimeField(null=True)
    limits = Column.EVIDENCE(ArrayField(models.CharField(), default=list))
    attempts = models.PositiveIntegerField(default=0)
    problem = Column.EVIDENCE(models.CharField(blank=True))
    settled_at = models.DateTimeField(null=True)
    confirmed_by_id = Column.EVIDENCE(models.UUIDField(null=True))
    note: EncryptedField[str] = EncryptedField(key=records_key, default=str)

    class Meta:
        ordering = ["name", "id"]
        constraints = [isolation()]

    @property
    def is_for_staff(self) -> bool:
        """Whether it is a manual task, or its connection has been removed."""
        return self.kind != self.MISFILED and (self.connection is None or self.connection.of_kind.is_manual)


class Copy(TenantRow):
    """An item that a connection holds about someone who asked for access. It ends with the request."""

    errand = models.ForeignKey(Errand, models.CASCADE, "copies")
    subject_id = person_id(models.UUIDField(null=True, db_index=True))
    item: EncryptedField[dict[str, Any]] = EncryptedField(key=copy_key)

    erased_with = "subject_id"

    class Meta:
        verbose_name_plural = "copies"
        constraints = [isolation()]


class Pass(TenantRow):
    """One read through a whole connection, to report on it or to import it."""

    class Aim(models.TextChoices):
        SCAN = "scan", _("Scan")
        IMPORT = "import", _("Import")

    connection = models.ForeignKey(Connection, models.CASCADE, "passes")
    aim = models.CharField(choices=Aim)
    stale_days = models.PositiveIntegerField(null=True)
    purpose = Column.EVIDENCE(models.SlugField(blank=True, db_index=False))
    cursor: EncryptedField[Any] = EncryptedField(key=records_key, null=True)
    counts = Column.EVIDENCE(models.JSONField(default=dict))
    attempts = models.PositiveIntegerField(default=0)
    problem = Column.EVIDENCE(models.CharField(blank=True))
    stopped = models.BooleanField(default=False)  # before the end, by staff or by a lasting problem
    finished_at = models.DateTimeField(null=True)

    if TYPE_CHECKING:
        flags: models.Manager["Flag"]

    class Meta:
        verbose_name_plural = "passes"
        constraints = [isolation()]

    @property
    def items_read(self) -> int:
        return int(self.counts.get("items", 0))

    @property
    def status(self) -> str:
        if self.finished_at:
            return "stopped" if self.stopped else "completed"
        return "waiting" if self.problem else "running"


class Flag(TenantRow):
    """An item that a scan found fault with, or an import left out. It holds no text, and names no one."""

    run = models.ForeignKey(Pass, models.CASCADE, "flags", db_index=False)
    reference: EncryptedField[str] = EncryptedField(key=records_key)
    reasons = Column.EVIDENCE(ArrayField(models.CharField()))
    types = Column.EVIDENCE(ArrayField(models.CharField(), default=list))  # of secret, identifier or category

    class Meta:
        constraints = [isolation()]
        indexes = [models.Index(fields=["run", "created_at", "id"], name="flag_by_pass")]


class Sighting(TenantRow):
    """Lets a scan count people and duplicates without holding the store in memory. It ends with the scan."""

    run = models.ForeignKey(Pass, models.CASCADE, "+", db_index=False)
    digest = Column.DIGEST(models.BinaryField())

    class Meta:
        constraints = [isolation(), models.UniqueConstraint(fields=["run", "digest"], name="sighting_once")]
