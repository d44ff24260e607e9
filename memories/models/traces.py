from django.db import models
from django.utils.translation import gettext_lazy as _

from audit.columns import Column
from governance.fields import EncryptedField, subjects_key
from governance.models import Subject, TenantRow
from governance.models.base import isolation


class Trace(TenantRow):
    """One recall. With no subject, it was about a stranger and supplied nothing, so no query is kept."""

    class Rating(models.TextChoices):
        HELPFUL = "helpful", _("Helpful")
        UNHELPFUL = "unhelpful", _("Unhelpful")

    agent_id = Column.EVIDENCE(models.UUIDField())
    subject = models.ForeignKey(Subject, models.CASCADE, "+", null=True, db_index=False)
    purpose = Column.EVIDENCE(models.SlugField(db_index=False))
    query: EncryptedField[str | None] = EncryptedField(key=subjects_key, null=True)
    # The query of a chat that has been cleared, out of every reader's reach until a hold ends.
    held_query: EncryptedField[str | None] = EncryptedField(key=subjects_key, null=True)
    embedding_model = Column.EVIDENCE(models.CharField(blank=True))  # blank when it ran on keywords alone
    correlation_id = Column.EVIDENCE(models.CharField())
    policy_version = models.PositiveIntegerField()
    left_out = Column.EVIDENCE(models.JSONField(default=list))  # ids, version numbers and reason codes
    answer_id: EncryptedField[str | None] = EncryptedField(key=subjects_key, null=True)
    answer_digest = Column.DIGEST(models.BinaryField(null=True))
    rating = models.CharField(choices=Rating, blank=True, db_default="", default="")  # of the answer
    rated_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [isolation()]
        indexes = [
            models.Index(fields=["tenant", "created_at", "id"], name="trace_by_time"),
            models.Index(fields=["subject", "created_at"], name="trace_by_subject"),
            models.Index(fields=["tenant"], condition=models.Q(held_query__isnull=False), name="trace_held"),
            models.Index(
                fields=["tenant", "rated_at"], condition=models.Q(rated_at__isnull=False), name="trace_rated"
            ),
            models.Index(
                fields=["answer_digest"],
                condition=models.Q(answer_digest__isnull=False),
                name="trace_by_answer",
            ),
        ]


class Use(TenantRow):
    """One version that a recall supplied, with the parts of its score."""

    trace = models.ForeignKey(Trace, models.CASCADE, "uses")
    memory_id = Column.EVIDENCE(models.UUIDField())  # a global memory is in another tenant
    version = models.PositiveIntegerField()
    position = models.PositiveSmallIntegerField()
    standing = models.BooleanField()  # supplied whatever the query
    score = models.FloatField()
    meaning = models.FloatField()
    keywords = models.FloatField()
    recency = models.FloatField()
    confidence = models.FloatField()
    outdated_by = Column.EVIDENCE(models.UUIDField(null=True))
    as_update = models.BooleanField(db_default=False, default=False)  # in the place of one that it outdates
    used = models.BooleanField(null=True)  # in the answer, if the host has said

    erased_with = "trace__subject_id"

    class Meta:
        constraints = [isolation()]
        indexes = [models.Index(fields=["memory_id", "created_at"], name="use_by_memory")]
