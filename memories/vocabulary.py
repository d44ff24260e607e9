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
    SCREENING = "screening"  # by the classifiers, which could not be loaded when it came

    @classmethod
    def status(cls, awaits: Collection[str]) -> Status:
        return Status.PENDING_REVIEW if set(awaits) <= {cls.REVIEW, cls.SCREENING} else Status.PENDING_CONSENT


class Restriction(TextChoices):
    """Each keeps a memory from agents, whatever its status. Lifting one leaves the rest."""

    SUPPRESSED = "suppressed", _("Paused")
    WITHHELD = "withheld", _("Withheld")  # a restore lost a later version
    QUARANTINED = "quarantined", _("Quarantined")
    UNDECIDED = "undecided", _("Waiting for a decision")  # it came from someone who is being erased


class Omission(TextChoices):
    """Why a relevant memory was left out of a recall."""

    EXPIRED = "expired", _("It had expired")
    NO_CONSENT = "no_consent", _("There was no consent for it")
    OVER_BUDGET = "over_budget", _("It did not fit the token budget")
    OVERRULED = "overruled", _("Something said for that conversation took its place")
    WAITING = "waiting", _("It was waiting for review")
    SUPERSEDED = "superseded", _("Another memory had been chosen over it")
    SUPPRESSED = "suppressed", _("It was paused")
    WITHHELD = "withheld", _("It was withheld")
    QUARANTINED = "quarantined", _("It was quarantined")
    UNDECIDED = "undecided", _("It was waiting for a decision in an erasure")
    POLICY = "policy", _("A new policy did not allow it as it stood")
    ABOVE_CEILING = "above_ceiling", _("It was too sensitive for this agent")


class Outcome(TextChoices):
    STORED = "stored"
    DUPLICATE = "duplicate"
    PENDING_REVIEW = "pending_review"
    PENDING_CONSENT = "pending_consent"
    OUTDATED = "outdated"
    REJECTED = "rejected"
