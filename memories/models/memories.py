from typing import TYPE_CHECKING, Any
from uuid import UUID

import numpy as np
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models.functions import Greatest
from django.utils import timezone
from numpy.typing import NDArray

from audit.columns import Column, person_id
from audit.vocabulary import ActorType
from governance.fields import EncryptedField, owners_key
from governance.models import Owner, TenantRow
from governance.models.base import isolation
from governance.vocabulary import Scope, Sensitivity, Source
from memories.content import ContentField
from memories.language.embedding import Embedded
from memories.vocabulary import Awaits, Kind, Restriction, State, Status

Vector = NDArray[np.int8]

# A private version is always made for its owner.
SHARED_WORDING = ~models.Q(worked_for_id=models.F("owner_id"))

_SPECIAL = {"special_category", "criminal_offence", "child", "secret", Awaits.SCREENING.value}
# `Version.is_special`, of a memory's head.
SPECIAL_HEAD = (
    models.Q(head__categories__isnull=False)
    | models.Q(head__labels__overlap=sorted(_SPECIAL))
    | models.Q(head__findings__overlap=sorted(_SPECIAL))
    | models.Q(head__awaits__overlap=sorted(_SPECIAL))
)


class VectorField(EncryptedField[Vector | None]):
    def encode(self, value: Vector | None) -> bytes:
        return b"" if value is None else value.tobytes()

    def decode(self, data: bytes) -> Vector:
        return np.frombuffer(data, dtype=np.int8)


class Memory(TenantRow):
    """The stable identity of something remembered. What it says is in its versions.

    A memory that has been deleted or has expired loses its `head` at once and its versions soon after. The
    bare row stays, which is how caches and old traces learn that it is gone.
    """

    owner = models.ForeignKey(Owner, models.CASCADE, "+", db_index=False)
    scope = models.CharField(choices=Scope)
    purpose = Column.EVIDENCE(models.SlugField(db_index=False))
    origin_tenant_id = Column.EVIDENCE(models.UUIDField())  # differs from the tenant only for a global memory
    key_digest = Column.DIGEST(models.BinaryField(null=True))
    status = models.CharField(choices=Status)
    restrictions = ArrayField(models.CharField(choices=Restriction), default=list)
    # The paused memory that this one repeats, or is a copy of.
    paused_with = Column.EVIDENCE(models.UUIDField(null=True))
    standing_choice = models.BooleanField(null=True)  # its person's, which every later version follows
    # The version that stands for the memory: the current one or, until there is one, the latest.
    head = models.OneToOneField("Version", models.DO_NOTHING, related_name="+", null=True)
    pending = models.OneToOneField("Version", models.DO_NOTHING, related_name="+", null=True)
    last_number = models.PositiveIntegerField(default=0)
    expires_at = models.DateTimeField()
    generation = models.BigIntegerField(default=0)  # the owner's, at the last change
    updated_at = models.DateTimeField(default=timezone.now)
    valid_until = models.DateTimeField(null=True)  # it is kept as what was true until then
    was_put_back = models.BooleanField(db_default=False, default=False)  # so no update sets it aside again
    asked_at = models.DateTimeField(null=True)  # when "still true?" was asked
    steward_id = Column.EVIDENCE(models.UUIDField(null=True))  # the staff member who answers for a shared one
    deleted_at = models.DateTimeField(null=True)
    purged_at = models.DateTimeField(null=True)

    if TYPE_CHECKING:
        versions: models.Manager["Version"]

    class Meta:
        constraints = [
            isolation(),
            models.UniqueConstraint(
                fields=["owner", "key_digest"],
                condition=models.Q(key_digest__isnull=False),
                name="one_memory_per_key",
            ),
        ]
        indexes = [
            models.Index(fields=["owner", "generation"], name="memory_by_change"),
            models.Index(fields=["owner", "created_at", "id"], name="memory_by_owner"),
            models.Index(fields=["owner"], condition=models.Q(asked_at__isnull=False), name="memory_asked"),
            models.Index(fields=["owner"], condition=~models.Q(restrictions=[]), name="memory_restricted"),
            models.Index(
                fields=["owner"],
                condition=models.Q(last_number__gt=1) | models.Q(status=Status.SUPERSEDED),
                name="memory_changed",
            ),
            models.Index(
                fields=["tenant", "created_at", "id"],
                condition=~models.Q(scope=Scope.USER),
                name="memory_shared",
            ),
            models.Index(
                fields=["tenant", "expires_at"],
                condition=models.Q(head__isnull=False),
                name="memory_by_expiry",
            ),
            models.Index(
                fields=["tenant", "owner"],
                condition=models.Q(head=None, purged_at=None),
                name="memory_to_purge",
            ),
        ]

    @property
    def is_shared(self) -> bool:
        return self.scope != Scope.USER

    @property
    def subject_id(self) -> UUID | None:
        return None if self.is_shared else self.owner_id

    @property
    def event_details(self) -> dict[str, Any]:
        """What an event says about which memory this is."""
        return {"scope": self.scope, "owner_id": self.owner_id if self.is_shared else None}

    @property
    def is_paused(self) -> bool:
        return Restriction.SUPPRESSED in self.restrictions

    @property
    def is_withheld(self) -> bool:
        return Restriction.WITHHELD in self.restrictions

    @property
    def is_quarantined(self) -> bool:
        return Restriction.QUARANTINED in self.restrictions

    @property
    def is_superseded(self) -> bool:
        return self.status == Status.SUPERSEDED

    @property
    def is_serving(self) -> bool:
        return (
            bool(self.head_id)
            and self.status == Status.ACTIVE
            and not self.restrictions
            and not self.has_expired
        )

    @property
    def has_expired(self) -> bool:
        return self.expires_at <= timezone.now()

    @property
    def shown(self) -> "Version":
        """The head of a memory that has not ended, which is all that the loaders return."""
        if self.head is None:
            raise Version.DoesNotExist
        return self.head


class Version(TenantRow):
    """One wording of a memory. Its provenance never changes, and its content only by redaction."""

    memory = models.ForeignKey(Memory, models.CASCADE, "versions", db_index=False)
    owner = models.ForeignKey(Owner, models.CASCADE, "+", db_index=False)
    number = models.PositiveIntegerField()
    state = models.CharField(choices=State)
    content = ContentField(key=owners_key)
    digest = Column.DIGEST(models.BinaryField())  # of its purpose and gist, to find duplicates
    text_digest = Column.DIGEST(models.BinaryField())  # of its words alone, to notice them being shared
    embedding = VectorField(key=owners_key, null=True)
    windows = VectorField(key=owners_key, null=True)  # see `Embedded`
    embedding_model = Column.EVIDENCE(models.CharField(blank=True))
    kind = models.CharField(choices=Kind)
    standing = models.BooleanField(default=False)
    source = models.CharField(choices=Source)
    confidence = models.FloatField()
    derived_from = Column.EVIDENCE(ArrayField(models.UUIDField(), default=list))
    observed_at = models.DateTimeField()
    reaffirmed_at = models.DateTimeField(null=True)  # when its source last said the same again
    confirmed_at = models.DateTimeField(null=True)  # when its person, or a reviewer, vouched for it
    kept_from = models.DateTimeField()  # its recording, or its last renewal
    kept_until = models.DateTimeField()
    expires_at = models.DateTimeField()  # `kept_until`, or sooner while it waits for its person
    expiry_requested = models.BooleanField(default=False)  # set by its writer, not by the purpose
    awaits = ArrayField(models.CharField(choices=Awaits), default=list)
    needed_agreement = models.BooleanField(default=False)
    # The rules of the policy that concern it.
    labels = Column.EVIDENCE(ArrayField(models.CharField(), default=list))
    # The labels that have sent it to review.
    held_for = Column.EVIDENCE(ArrayField(models.CharField(), default=list))
    categories: EncryptedField[list[str] | None] = EncryptedField(key=owners_key, null=True)
    sensitivity = models.CharField(choices=Sensitivity)
    screened_with = Column.EVIDENCE(models.CharField(blank=True, db_default=""))  # see `inspection.edition`
    # Labels that a later screening has found. They raise its sensitivity, and wait for an admin.
    findings = Column.EVIDENCE(ArrayField(models.CharField(), default=list, db_default=[]))
    compared = models.BooleanField(default=False)  # with its neighbours, for conflicts
    # Only its first comparison can set a memory aside: not one after an upgrade, a merge or a rollback.
    is_new = models.BooleanField(db_default=False, default=False)
    indexed = models.BooleanField(default=False)  # its match keys are stored, or it has none
    policy_version = models.PositiveIntegerField()  # that admitted it
    checked_under = models.PositiveIntegerField()  # the latest policy that has been applied to it
    author_type = models.CharField(choices=ActorType)
    author_id = person_id(models.UUIDField(null=True))
    author_key_id = Column.EVIDENCE(models.UUIDField(null=True))
    # Not a foreign key, because for a global memory the person is in another tenant.
    worked_for_id = person_id(models.UUIDField(null=True))
    served_from = models.DateTimeField(null=True)
    served_until = models.DateTimeField(null=True)

    class Meta:
        constraints = [isolation(), models.UniqueConstraint(fields=["memory", "number"], name="version_once")]
        indexes = [
            models.Index(fields=["owner", "digest"], name="version_by_digest"),
            models.Index(fields=["owner", "text_digest"], name="version_by_words"),
            models.Index(fields=["tenant", "expires_at"], name="version_by_expiry"),
            models.Index(fields=["worked_for_id", "state"], name="version_by_person"),
            models.Index(fields=["worked_for_id"], condition=SHARED_WORDING, name="version_shared_by_person"),
            models.Index(fields=["tenant", "checked_under"], name="version_by_policy"),
            models.Index(fields=["tenant", "screened_with"], name="version_by_screening"),
            models.Index(
                fields=["tenant", "owner"], condition=~models.Q(findings=[]), name="version_with_findings"
            ),
            models.Index(fields=["tenant", "created_at"], name="version_by_time"),
            models.Index(
                Greatest("observed_at", "reaffirmed_at", "confirmed_at"), name="version_by_last_word"
            ),
            models.Index(
                fields=["tenant", "created_at"],
                condition=models.Q(compared=False, state=State.CURRENT),
                name="version_to_compare",
            ),
            models.Index(fields=["tenant"], condition=models.Q(indexed=False), name="version_to_index"),
            models.Index(
                fields=["tenant", "embedding_model"],
                condition=models.Q(state__in=[State.CURRENT, State.PENDING]),
                name="version_by_model",
            ),
        ]

    @property
    def is_verified(self) -> bool:
        return self.source != Source.MODEL_INFERENCE or self.confirmed_at is not None

    @property
    def is_special(self) -> bool:
        """Whether staff see it only with a grant that covers special categories."""
        return bool(self.categories) or not _SPECIAL.isdisjoint({*self.labels, *self.findings, *self.awaits})

    @property
    def embedded(self) -> Embedded | None:
        return (
            None if self.embedding is None else Embedded(self.embedding_model, self.embedding, self.windows)
        )

    @embedded.setter
    def embedded(self, new: Embedded | None) -> None:
        self.embedding_model, self.embedding, self.windows = (
            (new.model, new.vector, new.windows) if new else ("", None, None)
        )

    @property
    def was_admitted(self) -> bool:
        """Whether it has served, and has not been sent back to review since."""
        return self.served_from is not None and not self.awaits


class Stage(TenantRow):
    """How a private memory stood from one moment on. Rows are only added, so the past stays askable."""

    memory = models.ForeignKey(Memory, models.CASCADE, "+")
    owner = models.ForeignKey(Owner, models.CASCADE, "+", db_index=False)
    generation = models.BigIntegerField()
    version = models.PositiveIntegerField(null=True)  # None once it has ended
    status = models.CharField(choices=Status)
    restrictions = ArrayField(models.CharField(choices=Restriction), default=list)
    sensitivity = models.CharField(choices=Sensitivity, blank=True)
    expires_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [isolation()]
        indexes = [models.Index(fields=["owner", "memory", "generation"], name="stage_by_memory")]


class Derivation(TenantRow):
    """Some version of `child` names `parent` in `derived_from`. The array has no index for that."""

    parent = models.ForeignKey(Memory, models.CASCADE, "+", db_index=False)
    child = models.ForeignKey(Memory, models.CASCADE, "+")

    erased_with = "child__owner_id"

    class Meta:
        constraints = [
            isolation(),
            models.UniqueConstraint(fields=["parent", "child"], name="derivation_once"),
        ]
