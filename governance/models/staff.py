import uuid
from typing import ClassVar, Self

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone
from django.utils.crypto import salted_hmac

from audit.columns import Column, person_id
from governance.models.base import TenantRow, isolation
from governance.models.owners import Subject
from governance.permissions import Role


class User(AbstractBaseUser):
    """A staff member's account. What they may do is in their `Staff` row for each tenant."""

    id = Column.EVIDENCE(models.UUIDField(primary_key=True, default=uuid.uuid4))
    email = Column.SETUP(models.EmailField(unique=True))
    name = Column.SETUP(models.CharField(max_length=100, blank=True))

    # Whoever holds an invitation can claim its address. The operator's own links and files prove more.
    vouched_for = models.BooleanField(default=False)
    session_salt = Column.CREDENTIAL(models.UUIDField(default=uuid.uuid4))  # a new one ends every session

    objects: ClassVar[BaseUserManager[Self]] = BaseUserManager()

    USERNAME_FIELD = EMAIL_FIELD = "email"

    def __str__(self) -> str:
        return self.name or self.email

    def get_session_auth_hash(self) -> str:
        return salted_hmac(str(self.session_salt), self.password, algorithm="sha256").hexdigest()


class Appointment(TenantRow):
    roles = ArrayField(models.CharField(choices=Role))
    # The teams that a reviewer decides for.
    team_ids = Column.EVIDENCE(ArrayField(models.UUIDField(), default=list))
    subject = models.ForeignKey(Subject, models.SET_NULL, "+", null=True)  # the same human, as remembered

    class Meta:
        abstract = True

    @property
    def role_names(self) -> str:
        return ", ".join(str(role.label) for role in Role if role in self.roles)


class Staff(Appointment):
    """A user's place in a tenant. The row outlives removal, so that old events keep their name."""

    user = models.ForeignKey(User, models.PROTECT, "+")
    # Someone who is unlinked from a person still may not approve what that person proposed.
    former_subject_ids = person_id(ArrayField(models.UUIDField(), default=list))
    wants_notices = models.BooleanField(default=True)
    # Their id at the tenant's identity provider, which then sets the roles.
    identity = Column.SETUP(models.CharField(blank=True))
    removed_at = models.DateTimeField(null=True)
    left_groups = models.BooleanField(default=False)  # the provider removed them, so it can bring them back

    before_entry = models.Manager["Staff"]()

    class Meta:
        constraints = [
            isolation(open_before_entry=True),
            models.UniqueConstraint(
                fields=["tenant", "user"], condition=models.Q(removed_at=None), name="staff_once"
            ),
        ]

    def __str__(self) -> str:
        return str(self.user)


class Invitation(Appointment):
    email = Column.SETUP(models.EmailField())
    invited_by_id = Column.EVIDENCE(models.UUIDField(null=True))
    digest = Column.CREDENTIAL(models.BinaryField(unique=True))
    expires_at = models.DateTimeField()

    before_entry = models.Manager["Invitation"]()

    class Meta:
        constraints = [isolation(open_before_entry=True)]


class AccountLink(models.Model):
    """A single-use link from the command line: it signs in a user or, with none, sets up the first."""

    id = Column.EVIDENCE(models.UUIDField(primary_key=True, default=uuid.uuid4))
    user = models.ForeignKey(User, models.CASCADE, "+", null=True)
    digest = Column.CREDENTIAL(models.BinaryField(unique=True))
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"account link {self.id}"
