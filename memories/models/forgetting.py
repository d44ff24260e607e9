from django.db import models
from django.utils.translation import gettext_lazy as _

from audit.columns import Column
from governance.fields import owners_key
from governance.models import Owner, TenantRow
from governance.models.base import isolation
from memories.content import ContentField
from memories.models.memories import VectorField


class Block(TenantRow):
    """Something not to learn again.

    What was forgotten stays on the list in its own words, which are content like any other. Of what the
    person declined, only a fingerprint is kept.
    """

    class Cause(models.TextChoices):
        FORGOTTEN = "forgotten", _("Forgotten")
        DECLINED = "declined", _("Declined")
        NOT_SHARED = "not_shared", _("Not to be shared")

    owner = models.ForeignKey(Owner, models.CASCADE, "+")
    cause = models.CharField(choices=Cause, default=Cause.FORGOTTEN)
    content = ContentField(key=owners_key)  # its text and key
    embedding = VectorField(key=owners_key, null=True)
    embedding_model = Column.EVIDENCE(models.CharField(blank=True))
    fingerprint = Column.DIGEST(models.BinaryField(null=True))  # see `likeness`
    # The block whose memory had this as an earlier wording.
    part_of = Column.EVIDENCE(models.UUIDField(null=True))

    class Meta:
        constraints = [isolation()]


class Tombstone(TenantRow):
    """Lets a write that set out before a deletion be recognised when it arrives.

    It lasts as long as its owner, because an old export can be imported at any time.
    """

    owner = models.ForeignKey(Owner, models.CASCADE, "+", db_index=False)
    text_digest = Column.DIGEST(models.BinaryField())
    key_digest = Column.DIGEST(models.BinaryField(null=True))
    fingerprint = Column.DIGEST(models.BinaryField(null=True))  # cleared after a week or so

    class Meta:
        constraints = [isolation()]
        indexes = [
            models.Index(fields=["owner", "created_at"], name="tombstone_by_owner"),
            models.Index(
                fields=["tenant", "created_at"],
                condition=models.Q(fingerprint__isnull=False),
                name="tombstone_fingerprinted",
            ),
        ]
