from django.db import models

from governance.fields import owners_key
from governance.models import Owner, TenantRow
from governance.models.base import isolation
from memories.content import ContentField
from memories.models.memories import VectorField


class Block(TenantRow):
    """Something not to learn again. To recognise it we have to keep it, so it is content like any other."""

    owner = models.ForeignKey(Owner, models.CASCADE, "+")
    content = ContentField(key=owners_key)  # its text, key and source reference
    embedding = VectorField(key=owners_key, null=True)
    embedding_model = models.CharField(blank=True)

    class Meta:
        constraints = [isolation()]


class Tombstone(TenantRow):
    """Lets a write that set out before a deletion be recognised when it arrives.

    It lasts as long as its owner, because an old export can be imported at any time.
    """

    owner = models.ForeignKey(Owner, models.CASCADE, "+", db_index=False)
    text_digest = models.BinaryField()
    key_digest = models.BinaryField(null=True)

    class Meta:
        constraints = [isolation()]
        indexes = [models.Index(fields=["owner", "created_at"], name="tombstone_by_owner")]
