from django.db import models

from audit.columns import Column, person_id
from governance.fields import EncryptedField, subjects_key
from governance.models import Subject, TenantRow
from governance.models.base import isolation


class BytesField(EncryptedField[bytes]):
    def encode(self, value: bytes) -> bytes:
        return value

    def decode(self, data: bytes) -> bytes:
        return data


class Thread(TenantRow):
    """What a framework such as LangGraph saves of one conversation or task, to resume it later."""

    subject = models.ForeignKey(Subject, models.CASCADE, "+")
    agent_id = Column.EVIDENCE(models.UUIDField())
    purpose = Column.EVIDENCE(models.SlugField(db_index=False, blank=True))  # if blank, its agent's usual one
    name: EncryptedField[str] = EncryptedField(key=subjects_key)
    # Under the tenant's key, since a caller may know the name and not the person. None once it has ended.
    lookup = Column.DIGEST(models.BinaryField(null=True))
    # After a merge, this is the former person, with whose key the parts' digests were made.
    key_id = person_id(models.UUIDField(null=True), follows_merge=False)
    active_at = models.DateTimeField()
    kept_until = models.DateTimeField()  # by the policy at `active_at`: a longer one revives nothing

    class Meta:
        constraints = [isolation(), models.UniqueConstraint(fields=["lookup", "subject"], name="thread_once")]
        indexes = [
            models.Index(fields=["tenant", "active_at"], name="thread_by_activity"),
            models.Index(fields=["tenant", "kept_until"], name="thread_by_expiry"),
        ]


class ThreadPart(TenantRow):
    subject = models.ForeignKey(Subject, models.CASCADE, "+")
    thread = models.ForeignKey(Thread, models.CASCADE, "+", db_index=False)
    namespace_digest = Column.DIGEST(models.BinaryField())
    checkpoint = Column.EVIDENCE(models.CharField(db_collation="C"))  # the caller's id, which sorts by time
    data = BytesField(key=subjects_key)
    size = models.PositiveIntegerField()

    class Meta:
        abstract = True


class ThreadCheckpoint(ThreadPart):
    namespace: EncryptedField[str] = EncryptedField(key=subjects_key)
    parent = Column.EVIDENCE(models.CharField(blank=True))
    # Of the framework's id for the run that saved it. Under the tenant's key, as a thread's `lookup` is.
    run_lookup = Column.DIGEST(models.BinaryField(null=True))

    class Meta:
        indexes = [
            models.Index(
                fields=["run_lookup"], condition=models.Q(run_lookup__isnull=False), name="checkpoint_by_run"
            )
        ]
        constraints = [
            isolation(),
            models.UniqueConstraint(
                fields=["thread", "checkpoint", "namespace_digest"], name="thread_checkpoint_once"
            ),
        ]


class ThreadWrite(ThreadPart):
    """The result of a step that finished after a checkpoint. It can arrive before that checkpoint does."""

    slot_digest = Column.DIGEST(models.BinaryField())

    class Meta:
        constraints = [
            isolation(),
            models.UniqueConstraint(
                fields=["thread", "checkpoint", "namespace_digest", "slot_digest"], name="thread_write_once"
            ),
        ]
