from collections.abc import Collection

from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _


class Kind(TextChoices):
    PREFERENCE = "preference", _("Preference")
    FACT = "fact", _("Fact")
    PROCEDURE = "procedure", _("Procedure")
    EPISODE = "episode", _("Episode")


class Status(TextChoices):
    PENDING_REVIEW = "pending_review", _("Waiting for review")
    PENDING_CONSENT = "pending_consent", _("Waiting for consent")
    ACTIVE = "active", _("Active")
    SUPERSEDED = "superseded", _("Superseded")
    REJECTED = "rejected", _("Rejected")
    EXPIRED = "expired", _("Expired")


class State(TextChoices):
    """Of one version."""

    PENDING = "pending", _("Waiting")
    CURRENT = "current", _("Current")
    REPLACED = "replaced", _("Replaced")
    REJECTED = "rejected", _("Rejected")


class Awaits(TextChoices):
    """What a pending version waits for."""

    CONSENT = "consent"  # the person's, to a purpose or a special category
    AGREEMENT = "agreement"  # the person's, to share this
    REVIEW = "review"  # the person's if it is private, and staff's if it is shared

    @classmethod
    def status(cls, awaits: Collection[str]) -> Status:
        return Status.PENDING_REVIEW if set(awaits) == {cls.REVIEW} else Status.PENDING_CONSENT


class Restriction(TextChoices):
    """Each keeps a memory from agents, whatever its status. Lifting one leaves the rest."""

    SUPPRESSED = "suppressed", _("Paused")
    WITHHELD = "withheld", _("Withheld")  # a restore lost a later version


class Outcome(TextChoices):
    STORED = "stored"
    DUPLICATE = "duplicate"
    PENDING_REVIEW = "pending_review"
    PENDING_CONSENT = "pending_consent"
    OUTDATED = "outdated"
    REJECTED = "rejected"
