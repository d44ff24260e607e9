from typing import TYPE_CHECKING, Any
from uuid import UUID

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from audit.columns import Column
from governance.fields import EncryptedField
from governance.models import Owner, TenantRow
from governance.models.base import found, isolation
from memories.vocabulary import Outcome

_OPEN = models.Q(key_id__isnull=False)


def own_file_key(row: "Import") -> UUID:
    return found(row.key_id)


def uploads_key(row: "ImportPage") -> UUID:
    return found(row.upload.key_id)


class Import(TenantRow):
    """A file on its way in. What it says is under a key of its own, which goes when the import ends."""

    class Status(models.TextChoices):
        READING = "reading", _("Being read")
        UNREADABLE = "unreadable", _("Could not be read")
        READY = "ready", _("Not started")
        CHECKING = "checking", _("Dry run under way")
        CHECKED = "checked", _("Dry run done")
        RUNNING = "running", _("Importing")
        COMPLETED = "completed", _("Done")
        CANCELLED = "cancelled", _("Cancelled")
        ABANDONED = "abandoned", _("Abandoned")
        OVERTAKEN = "overtaken", _("Ended by an erasure")

    OPEN = _OPEN

    status = models.CharField(choices=Status, default=Status.READY)
    format = Column.EVIDENCE(models.CharField())
    encoding = Column.EVIDENCE(models.CharField(blank=True))
    uploaded_by_id = Column.EVIDENCE(models.UUIDField(null=True))  # None from the command line
    key_id = Column.EVIDENCE(models.UUIDField(null=True))
    survey: EncryptedField[dict[str, Any] | None] = Column.UPLOAD(EncryptedField(key=own_file_key, null=True))
    mapping: EncryptedField[dict[str, Any] | None] = Column.UPLOAD(
        EncryptedField(key=own_file_key, null=True)
    )
    # While a job reads the file: its options. If it could not: the fault, which can name the file's sheets.
    reading: EncryptedField[dict[str, Any] | None] = Column.UPLOAD(
        EncryptedField(key=own_file_key, null=True)
    )
    rows = models.PositiveIntegerField(default=0)
    dry_run = models.BooleanField(default=False)  # whether the counts and the refusals are a forecast
    counts = Column.EVIDENCE(models.JSONField(default=dict))  # rows by outcome
    next_page = models.PositiveIntegerField(default=0)
    started_at = models.DateTimeField(null=True)
    updated_at = models.DateTimeField(default=timezone.now)
    ended_at = models.DateTimeField(null=True)

    if TYPE_CHECKING:
        pages: models.Manager["ImportPage"]
        refusals: models.Manager["ImportRefusal"]
        forecasts: models.Manager["ImportForecast"]

    class Meta:
        constraints = [isolation()]
        indexes = [
            models.Index(fields=["tenant", "created_at", "id"], name="import_by_time"),
            models.Index(fields=["tenant", "updated_at"], condition=_OPEN, name="import_open"),
        ]

    @property
    def is_being_read(self) -> bool:
        return self.status == self.Status.READING

    @property
    def is_waiting(self) -> bool:
        return self.status in {self.Status.READY, self.Status.CHECKED}

    @property
    def is_working(self) -> bool:
        return self.status in {self.Status.CHECKING, self.Status.RUNNING}

    @property
    def done(self) -> int:
        return sum(self.counts.values())

    @property
    def outcomes(self) -> dict[str, int]:
        return {outcome: self.counts.get(outcome, 0) for outcome in Outcome.values}


class ImportPage(TenantRow):
    """As many of a file's records as one batch takes or, until a job has read the file, a piece of it."""

    upload = models.ForeignKey(Import, models.CASCADE, "pages", db_index=False)
    number = models.PositiveIntegerField()
    records: EncryptedField[list[Any]] = Column.UPLOAD(EncryptedField(key=uploads_key))

    class Meta:
        constraints = [isolation(), models.UniqueConstraint(fields=["upload", "number"], name="page_once")]


class ImportRefusal(TenantRow):
    """A row that was not taken, and why. It names no one and quotes nothing."""

    upload = models.ForeignKey(Import, models.CASCADE, "refusals", db_index=False)
    row = models.PositiveIntegerField()
    outcome = models.CharField(choices=Outcome)
    code = Column.EVIDENCE(models.CharField())
    message = Column.EVIDENCE(models.CharField())

    class Meta:
        constraints = [isolation()]
        indexes = [models.Index(fields=["upload", "created_at", "id"], name="refusal_in_order")]


class ImportForecast(TenantRow):
    """What a dry run has pretended to store so far, so that later rows can meet it."""

    upload = models.ForeignKey(Import, models.CASCADE, "forecasts", db_index=False)
    slot = Column.DIGEST(models.BinaryField())
    gist = Column.DIGEST(models.BinaryField())
    observed_at = models.DateTimeField()

    class Meta:
        constraints = [isolation(), models.UniqueConstraint(fields=["upload", "slot"], name="forecast_once")]


class ImportedRow(TenantRow):
    """Recognises a row that comes again, whatever has become of its memory since."""

    owner = models.ForeignKey(Owner, models.CASCADE, "+", db_index=False)
    digest = Column.DIGEST(models.BinaryField())

    class Meta:
        constraints = [isolation(), models.UniqueConstraint(fields=["owner", "digest"], name="imported_once")]
