from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from audit.columns import Column, person_id
from audit.vocabulary import ActorType
from governance.fields import EncryptedField, records_key, subjects_key
from governance.languages import Language
from governance.models import Subject, TenantRow
from governance.models.base import isolation

_OPEN = ("received", "running", "waiting")


class Regime(models.TextChoices):
    GDPR = "gdpr", _("GDPR")
    UK_GDPR = "uk_gdpr", _("UK GDPR")
    CCPA = "ccpa", _("CCPA")


@dataclass(frozen=True)
class Clock:
    regime: str
    received_on: date
    calendar: str = ""  # a country's code, or a region's such as "GB-SCT"
    proof_received_on: date | None = None  # of identity, which we had asked for before the deadline
    paused_days: int = 0  # spent waiting for the person to clarify
    extended: bool = False
    request_type: str = "access"

    @property
    def can_pause(self) -> bool:
        """UK GDPR Article 12A(5) stops the clock for an access request, and for no other."""
        return self.regime == Regime.UK_GDPR and self.request_type == "access"

    @property
    def is_opt_out(self) -> bool:
        """We read these two as the CCPA's opt-out and its limit on use (11 CCR 7026 and 7027)."""
        return self.regime == Regime.CCPA and self.request_type in {"objection", "restriction"}


class DeskSettings(TenantRow):
    """How a tenant answers requests. One that has changed nothing has no row."""

    regime = models.CharField(choices=Regime, default=Regime.GDPR)  # for requests from the portal
    calendar = Column.EVIDENCE(models.CharField(blank=True))
    time_zone = Column.EVIDENCE(models.CharField(default="UTC"))
    contact = Column.SETUP(models.TextField(blank=True))
    complaint_route = Column.SETUP(models.TextField(blank=True))
    transfers = Column.SETUP(models.TextField(blank=True))  # to other countries, with their safeguards
    grace_hours = models.PositiveIntegerField(default=24)
    erasure_waits_for_staff = models.BooleanField(default=False)
    second_officer = models.BooleanField(default=False)
    backup_days = models.PositiveIntegerField(default=35)
    download_days = models.PositiveIntegerField(default=14)
    record_months = models.PositiveIntegerField(default=24)

    class Meta:
        constraints = [isolation(), models.UniqueConstraint(fields=["tenant"], name="desk_settings_once")]

    def day_of(self, moment: datetime) -> date:
        return moment.astimezone(ZoneInfo(self.time_zone)).date()

    @property
    def today(self) -> date:
        return self.day_of(timezone.now())


class PrivacyRequest(TenantRow):
    """A line of the register. It outlives its person, so it has no foreign key to them.

    After an erasure nothing here names them. `lookup` finds their requests for someone who knows their id.
    """

    class Type(models.TextChoices):
        ACCESS = "access", _("Access")
        PORTABILITY = "portability", _("Portability")
        CORRECTION = "correction", _("Correction")
        RESTRICTION = "restriction", _("Restriction")
        OBJECTION = "objection", _("Objection")
        ERASURE = "erasure", _("Erasure")

    class Status(models.TextChoices):
        RECEIVED = "received", _("Received")
        RUNNING = "running", _("Running")
        WAITING = "waiting", _("Waiting")
        COMPLETED = "completed", _("Completed")
        REFUSED = "refused", _("Refused")
        CANCELLED = "cancelled", _("Cancelled")

    class Channel(models.TextChoices):
        PORTAL = "portal", _("The portal")
        FRONT_DOOR = "front_door", _("The front door")  # with a confirmed address that no one has
        API = "api", _("An agent")
        STAFF = "staff", _("Staff")

    class Ground(models.TextChoices):
        """For refusing."""

        IDENTITY = "identity", _("Identity could not be confirmed")
        UNFOUNDED = "unfounded", _("The request is manifestly unfounded")
        EXCESSIVE = "excessive", _("The request is excessive")
        OTHERS_RIGHTS = "others_rights", _("It would harm the rights of others")
        ACCURATE = "accurate", _("The data is accurate")
        OVERRIDING = "overriding", _("There are compelling grounds that override it")
        EXEMPTION = "exemption", _("A legal duty or exemption applies")

    class Searched(models.TextChoices):
        """What was done to find someone whose id no one had."""

        IDS = "ids", _("Ids and aliases, with their near matches")
        MEMORIES = "memories", _("Memories that hold the address or number")
        DISMISSED = "dismissed", _("Possible matches, which an officer found to be other people")
        MENTIONS = "mentions", _("Mentions in other people’s and shared memories")
        WITHHELD = "withheld", _("Mentions that were found, and all left out")

    OPEN = models.Q(status__in=_OPEN)

    type = models.CharField(choices=Type)
    status = models.CharField(choices=Status, default=Status.RECEIVED)
    channel = models.CharField(choices=Channel)
    filed_by_id = person_id(models.UUIDField(null=True))
    subject_id = person_id(models.UUIDField(null=True))  # None for someone of whom nothing is known
    lookup = Column.DIGEST(models.BinaryField())
    # This is made from the id that the request came under, or from its normal form.
    given_lookup = Column.DIGEST(models.BinaryField(null=True))
    awaits_match = models.BooleanField(default=False)  # it has not started, and waits to learn who is meant
    searched = ArrayField(models.CharField(choices=Searched), default=list)
    # The id that it came under, if no one had it. It is kept while the request is open.
    stranger: EncryptedField[str | None] = EncryptedField(key=records_key, null=True)
    reference: EncryptedField[str] = EncryptedField(key=records_key, default=str)  # such as a ticket number
    contact: EncryptedField[str | None] = EncryptedField(key=records_key, null=True)  # until it has served
    contact_changes = models.PositiveIntegerField(db_default=0, default=0)  # each ends the letters' link
    language = models.CharField(choices=Language, db_default="en", default="en")  # of its letters and package
    # The purposes that they object to. An empty list means all.
    purposes = Column.EVIDENCE(ArrayField(models.SlugField(), default=list))

    regime = models.CharField(choices=Regime)
    # It is copied at receipt, so that a change of settings moves no deadline.
    calendar = Column.EVIDENCE(models.CharField(blank=True))
    received_on = models.DateField()
    acknowledged_on = models.DateField(null=True)
    identity_confirmed_on = models.DateField(null=True)  # None again after a check that fails
    proof_asked_on = models.DateField(null=True)  # of identity
    proof_received_on = models.DateField(null=True)
    clarification_asked_on = models.DateField(null=True)  # until it is answered
    paused_days = models.PositiveIntegerField(default=0)
    extended_on = models.DateField(null=True)
    due_on = models.DateField()
    remind_at = models.DateTimeField(null=True)

    approver_ids = Column.EVIDENCE(ArrayField(models.UUIDField(), default=list))
    runs_at = models.DateTimeField(null=True)  # when an erasure starts without staff
    lifts_at = models.DateTimeField(null=True)  # when a restriction ends, of which the person has been told
    lifted_at = models.DateTimeField(null=True)
    nothing_held = models.BooleanField(default=False)
    ground = models.CharField(choices=Ground, blank=True)
    closed_at = models.DateTimeField(null=True)

    if TYPE_CHECKING:
        steps: models.Manager["RequestStep"]

    class Meta:
        constraints = [isolation()]
        indexes = [
            models.Index(fields=["tenant", "created_at", "id"], name="request_by_time"),
            models.Index(
                fields=["tenant", "due_on"], condition=models.Q(status__in=_OPEN), name="request_open"
            ),
            models.Index(fields=["tenant", "closed_at"], name="request_by_closing"),
            models.Index(
                fields=["tenant", "lifts_at"],
                condition=models.Q(lifts_at__isnull=False, lifted_at=None),
                name="request_to_lift",
            ),
            models.Index(fields=["subject_id"], name="request_by_subject"),
            models.Index(
                fields=["tenant"], condition=models.Q(contact__isnull=False), name="request_with_contact"
            ),
            models.Index(fields=["tenant", "lookup"], name="request_by_lookup"),
            models.Index(
                fields=["given_lookup"],
                condition=models.Q(given_lookup__isnull=False),
                name="request_by_given_id",
            ),
        ]

    @property
    def is_open(self) -> bool:
        return self.status in _OPEN

    @property
    def has_started(self) -> bool:
        return self.status != self.Status.RECEIVED and not self.awaits_match

    @property
    def awaits_proof(self) -> bool:
        return self.is_open and self.proof_asked_on is not None and self.proof_received_on is None

    @property
    def is_erasure(self) -> bool:
        return self.type == self.Type.ERASURE

    @property
    def number(self) -> str:
        """Short enough to read out."""
        return self.id.hex[:8].upper()

    @property
    def details(self) -> str:
        """What the person asks, in their words."""
        return next((step.text for step in self.steps.all() if step.kind == RequestStep.Kind.RECEIVED), "")

    @property
    def clock(self) -> Clock:
        return Clock(
            self.regime,
            self.received_on,
            self.calendar,
            self.proof_received_on,
            self.paused_days,
            extended=self.extended_on is not None,
            request_type=self.type,
        )


class Candidate(TenantRow):
    """Someone who may be the person that a request means."""

    class Reason(models.TextChoices):
        SAME_ADDRESS = "same_address", _("Their id is another spelling of the same address or number")
        SIMILAR_ID = "similar_id", _("Their id or an alias is nearly the same")
        OWN_MEMORY = "own_memory", _("One of their memories holds it, as theirs or as someone else’s")
        SHARED_MEMORY = "shared_memory", _("A shared memory that their assistant proposed holds it")

    class Decision(models.TextChoices):
        PICKED = "picked", _("The person meant")
        DISMISSED = "dismissed", _("Someone else")

    request = models.ForeignKey(PrivacyRequest, models.CASCADE, "+", db_index=False)
    subject = models.ForeignKey(Subject, models.CASCADE, "+")
    reasons = ArrayField(models.CharField(choices=Reason))
    decision = models.CharField(choices=Decision, blank=True)

    class Meta:
        constraints = [
            isolation(),
            models.UniqueConstraint(fields=["request", "subject"], name="candidate_once"),
        ]

    @property
    def reason_labels(self) -> list[str]:
        return [str(self.Reason(each).label) for each in self.reasons]


class RequestStep(TenantRow):
    """One thing that was done about a request, with the words that went with it."""

    class Kind(models.TextChoices):
        RECEIVED = "received", _("Received")
        AMENDED = "amended", _("Particulars corrected")
        ACKNOWLEDGED = "acknowledged", _("Acknowledged")
        MATCHING = "matching", _("Finding out who is meant")
        MATCHED = "matched", _("Settled who is meant")
        PROOF_ASKED = "proof_asked", _("Proof of identity asked for")
        IDENTITY_CONFIRMED = "identity_confirmed", _("Identity confirmed")
        IDENTITY_DOUBTED = "identity_doubted", _("Identity not confirmed")
        ASKED = "asked", _("Clarification asked for")
        CLARIFIED = "clarified", _("Clarified")
        EXTENDED = "extended", _("Extended")
        NOTED = "noted", _("Note added")
        ENDORSED = "endorsed", _("First of two approvals")
        STARTED = "started", _("Started")
        WAITING = "waiting", _("Waiting")
        CORRECTED = "corrected", _("A memory corrected")
        CORRECTION_WAITS = "correction_waits", _("A correction entered, which waits for the person")
        REMOVED = "removed", _("A memory deleted")
        COMPLETED = "completed", _("Completed")
        REFUSED = "refused", _("Refused")
        CANCELLED = "cancelled", _("Cancelled")
        DOWNLOADED = "downloaded", _("Package downloaded")
        LIFTING = "lifting", _("Notice given that the restriction ends")
        LIFTED = "lifted", _("Restriction lifted")

    # At these, the words are the person's own. They are kept in a `Statement`, if there is a key for that.
    THEIRS = (Kind.RECEIVED, Kind.CLARIFIED)

    # These are followed by a letter.
    TOLD = (
        *(Kind.RECEIVED, Kind.PROOF_ASKED, Kind.ASKED, Kind.EXTENDED, Kind.LIFTING),
        *(Kind.COMPLETED, Kind.REFUSED, Kind.CANCELLED),
    )

    request = models.ForeignKey(PrivacyRequest, models.CASCADE, "steps")
    kind = models.CharField(choices=Kind)
    actor_type = models.CharField(choices=ActorType)
    actor_id = person_id(models.UUIDField(null=True))
    words: EncryptedField[str] = EncryptedField(key=records_key, default=str)

    class Meta:
        ordering = ["created_at"]
        constraints = [isolation()]

    @cached_property
    def text(self) -> str:
        theirs = Statement.objects.filter(step=self, subject__erased_at=None)
        statement = theirs.first() if self.kind in self.THEIRS else None
        return statement.words if statement else self.words

    @property
    def is_internal(self) -> bool:
        """Whether the portal leaves it out."""
        kinds = self.Kind
        checks = {kinds.IDENTITY_CONFIRMED, kinds.IDENTITY_DOUBTED}
        return self.kind in {kinds.NOTED, kinds.ENDORSED, *checks}


class Statement(TenantRow):
    """What a person wrote in a request. It is under their own key, so an erasure reaches backups too."""

    subject = models.ForeignKey(Subject, models.CASCADE, "+")
    step = models.OneToOneField(RequestStep, models.CASCADE, related_name="+")
    words: EncryptedField[str] = EncryptedField(key=subjects_key)

    class Meta:
        constraints = [isolation()]
