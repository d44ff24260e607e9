from collections.abc import Iterable
from typing import Any, NamedTuple, Self
from uuid import UUID

from django.db import models
from django.utils.translation import gettext_lazy as _

from audit.columns import Column
from governance.fields import EncryptedField, subjects_key
from governance.models import Subject, TenantRow
from governance.models.base import isolation

_IDS = "memory_id", "outdated_by"


class Use(NamedTuple):
    """One version that a recall supplied, with the parts of its score."""

    memory_id: UUID
    version: int
    standing: bool  # supplied whatever the query
    score: float
    meaning: float
    keywords: float
    recency: float
    confidence: float
    outdated_by: UUID | None = None
    as_update: bool = False  # in the place of one that it outdates
    used: bool | None = None  # in the answer, if the host has said

    @classmethod
    def from_stored(cls, stored: dict[str, Any]) -> Self:
        ids: dict[str, Any] = {name: UUID(stored[name]) for name in _IDS if stored[name]}
        return cls(**stored | ids)

    def as_stored(self) -> dict[str, Any]:
        fields = self._asdict()
        return fields | {name: str(fields[name]) for name in _IDS if fields[name]}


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
    supplied = Column.EVIDENCE(models.JSONField(default=list))  # `uses`, as they are stored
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

    @property
    def uses(self) -> list[Use]:
        return [Use.from_stored(each) for each in self.supplied]

    @uses.setter
    def uses(self, uses: Iterable[Use]) -> None:
        self.supplied = [use.as_stored() for use in uses]
