from uuid import UUID

from django.db import models
from django.utils.translation import gettext_lazy as _

from audit.columns import Column, person_id
from governance.models import Owner, TenantRow
from governance.models.base import isolation
from governance.vocabulary import Scope
from memories.models.memories import Memory

_WIDTH: dict[str, int] = {Scope.USER: 0, Scope.TEAM: 1, Scope.APPLICATION: 1, Scope.TENANT: 2}


class Conflict(TenantRow):
    """Two memories that disagree, or say the same. It belongs to the owner of the narrower one."""

    class Kind(models.TextChoices):
        CONTRADICTION = "contradiction", _("They disagree")
        PARAPHRASE = "paraphrase", _("They say the same")
        # Too unsure to ask anyone about. It only orders the two in a recall.
        UPDATE = "update", _("The newer may replace the older")

    class Resolution(models.TextChoices):
        KEEP_NEW = "keep_new", _("Kept the newer")
        KEEP_OLD = "keep_old", _("Kept the older")
        MERGE = "merge", _("Merged")
        KEEP_BOTH = "keep_both", _("Kept both, with dates")
        DISMISS = "dismiss", _("Not a conflict")

    owner = models.ForeignKey(Owner, models.CASCADE, "+", db_index=False)
    older = models.ForeignKey(Memory, models.CASCADE, "+", db_index=False)
    newer = models.ForeignKey(Memory, models.CASCADE, "+")
    kind = models.CharField(choices=Kind)
    rule = Column.EVIDENCE(models.CharField())
    resolution = models.CharField(choices=Resolution, blank=True)
    resolved_at = models.DateTimeField(null=True)
    outdates = models.BooleanField(db_default=False, default=False)  # the newer probably replaces the older
    automatic = models.BooleanField(db_default=False, default=False)  # we kept the newer, without asking
    merged_number = models.PositiveIntegerField(null=True)  # the version that a merge made
    merged_from = models.PositiveIntegerField(null=True)  # and the one before it
    asked_id = person_id(models.UUIDField(null=True))  # the person who has been asked
    advice = models.CharField(choices=Resolution, blank=True)  # their answer, where staff decide

    class Meta:
        constraints = [isolation(), models.UniqueConstraint(fields=["older", "newer"], name="conflict_once")]
        indexes = [
            models.Index(fields=["owner", "resolution", "created_at"], name="conflict_by_owner"),
            models.Index(
                fields=["asked_id"], condition=models.Q(asked_id__isnull=False), name="conflict_asked"
            ),
        ]

    @property
    def sides(self) -> tuple[Memory, Memory]:
        return self.older, self.newer

    @property
    def pair(self) -> list[UUID]:
        return [self.older_id, self.newer_id]

    @property
    def is_private(self) -> bool:
        return not (self.older.is_shared and self.newer.is_shared)

    @property
    def narrowest(self) -> list[Memory]:
        """Both sides if they share a scope, or else the narrower. A decision changes only these."""
        width = min(_WIDTH[each.scope] for each in self.sides)
        return [each for each in self.sides if _WIDTH[each.scope] == width]

    @property
    def spans_scopes(self) -> bool:
        return self.older.scope != self.newer.scope

    @property
    def can_be_dated(self) -> bool:
        """A narrower memory does not make a wider one a thing of the past."""
        return self.older in self.narrowest

    @property
    def is_exception(self) -> bool:
        """Whether the wider side lost. It is then left out only where the narrower one applies."""
        return self.loser_id is not None and self.loser_id not in {each.id for each in self.narrowest}

    @property
    def loser_id(self) -> object | None:
        losers = {
            self.Resolution.KEEP_NEW: self.older_id,
            self.Resolution.MERGE: self.older_id,
            self.Resolution.KEEP_OLD: self.newer_id,
        }
        return losers.get(self.Resolution(self.resolution)) if self.resolution else None

    @property
    def merge_waits(self) -> bool:
        """Whether the merged wording has yet to be approved, or agreed to."""
        return self.newer.pending is not None and self.newer.pending.number == self.merged_number

    @property
    def merge_failed(self) -> bool:
        """Whether the merged wording was turned down, which leaves the newer one as it was."""
        return not self.merge_waits and self.newer.shown.number < (self.merged_number or 0)

    @property
    def seen(self) -> str:
        """Names the two wordings, so that a decision can be bound to the ones that were read."""
        return f"{self.older.shown.number}-{self.newer.shown.number}"
