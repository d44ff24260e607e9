"""What an access or portability request produces. All of it goes with its person."""

from typing import TYPE_CHECKING, Any

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from audit.columns import Column, person_id
from governance.fields import EncryptedField, records_key, subjects_key
from governance.languages import Language
from governance.models import Subject, TenantRow
from governance.models.base import isolation
from workflows.models.privacy import PrivacyRequest


def search_key(row: Any) -> Any:
    """Someone of whom we know nothing has no key, so their names are a record until the request closes."""
    return row.subject_id or records_key(row)


class BytesField(EncryptedField[bytes]):
    def encode(self, value: bytes) -> bytes:
        return value

    def decode(self, data: bytes) -> bytes:
        return data


class Package(TenantRow):
    """A download. With no request, the person made it themselves in the portal."""

    class Kind(models.TextChoices):
        ACCESS = "access", _("Everything we hold")
        PORTABILITY = "portability", _("What you gave us, to take elsewhere")

    subject = models.ForeignKey(Subject, models.CASCADE, "+")
    request = models.OneToOneField(PrivacyRequest, models.CASCADE, null=True, related_name="+")
    kind = models.CharField(choices=Kind)
    outside: EncryptedField[list[dict[str, Any]]] = EncryptedField(key=subjects_key, default=list)
    generation = models.BigIntegerField(null=True)  # the owner's when it was filled; None while it is empty
    language = models.CharField(choices=Language, db_default="en", default="en")  # in which it was filled
    mentions = models.PositiveIntegerField(default=0)
    special = models.BooleanField(default=False)  # it may hold special categories
    size = models.BigIntegerField(default=0)
    expires_at = models.DateTimeField()

    if TYPE_CHECKING:
        parts: models.Manager["PackagePart"]

    class Meta:
        constraints = [isolation()]
        indexes = [models.Index(fields=["tenant", "expires_at"], name="package_by_expiry")]

    @property
    def is_archive(self) -> bool:
        return self.kind == self.Kind.ACCESS

    @property
    def file_name(self) -> str:
        day = timezone.localdate().isoformat()
        return f"your-data-{day}.zip" if self.is_archive else f"your-memories-{day}.json"


class PackagePart(TenantRow):
    package = models.ForeignKey(Package, models.CASCADE, "parts", db_index=False)
    subject = models.ForeignKey(Subject, models.CASCADE, "+")
    number = models.PositiveIntegerField()
    data = BytesField(key=subjects_key)

    class Meta:
        constraints = [isolation(), models.UniqueConstraint(fields=["package", "number"], name="part_once")]


class MentionSearch(TenantRow):
    """How far the search through everyone else's memories has come."""

    subject = models.ForeignKey(Subject, models.CASCADE, "+", null=True)  # None for someone unknown
    request = models.OneToOneField(PrivacyRequest, models.CASCADE, related_name="+")
    names: EncryptedField[list[str]] = EncryptedField(key=search_key)
    in_global = models.BooleanField(default=False)  # the second of its two passes
    last_time = models.DateTimeField(null=True)
    last_id = Column.EVIDENCE(models.UUIDField(null=True))
    searched = models.PositiveIntegerField(default=0)
    total = models.PositiveIntegerField()
    finished_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [isolation()]


class Mention(TenantRow):
    """Points at someone else's memory. It copies no words, so they go when that memory goes."""

    class Decision(models.TextChoices):
        INCLUDE = "include", _("Included")
        REDACT = "redact", _("Redacted")
        LEAVE_OUT = "leave_out", _("Left out")

    subject = models.ForeignKey(Subject, models.CASCADE, "+", null=True)
    request = models.ForeignKey(PrivacyRequest, models.CASCADE, "mentions", db_index=False)
    owner_id = person_id(models.UUIDField(db_index=True))
    version_id = Column.EVIDENCE(models.UUIDField())
    decision = models.CharField(choices=Decision, blank=True)
    # The start and end of each passage that is blacked out.
    hidden = Column.EVIDENCE(models.JSONField(default=list))

    class Meta:
        constraints = [
            isolation(),
            models.UniqueConstraint(fields=["request", "version_id"], name="mention_once"),
        ]
