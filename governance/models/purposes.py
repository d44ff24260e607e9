from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils.translation import gettext_lazy as _

from audit.columns import Column, person_id
from governance import languages
from governance.fields import EncryptedField, records_key
from governance.languages import Language
from governance.models.base import TenantRow, isolation
from governance.vocabulary import Basis, Category


class Purpose(TenantRow):
    """Why memories are kept, and for how long. Other rows name it by its slug, which never changes."""

    slug = Column.SETUP(models.SlugField(db_index=False))
    name = Column.SETUP(models.CharField())
    basis = models.CharField(choices=Basis)
    retention_days = models.PositiveIntegerField()
    is_default = models.BooleanField(default=False)
    notice = Column.SETUP(models.TextField(blank=True))
    notice_number = models.PositiveIntegerField(default=0)
    # By language, a `name` and a `notice`. Where one is missing, people see the above.
    translations = Column.SETUP(models.JSONField(default=dict, db_default={}))
    # For learning from conversations, in an admin's words.
    remember = Column.SETUP(models.TextField(blank=True, db_default="", default=""))
    never_remember = Column.SETUP(models.TextField(blank=True, db_default="", default=""))

    class Meta:
        ordering = ["-is_default", "created_at", "slug"]
        constraints = [
            isolation(),
            models.UniqueConstraint(fields=["tenant", "slug"], name="purpose_once"),
            models.UniqueConstraint(
                fields=["tenant"], condition=models.Q(is_default=True), name="one_default_purpose"
            ),
        ]

    def __str__(self) -> str:
        return self._translated("name") or self.name

    @property
    def shown_notice(self) -> str:
        return self._translated("notice") or self.notice

    def _translated(self, part: str) -> str:
        language = languages.current()
        return "" if language == Language.ENGLISH else self.translations.get(language, {}).get(part, "")

    @property
    def needs_consent(self) -> bool:
        return self.basis == Basis.CONSENT


class Notice(TenantRow):
    """What people were told about a purpose. A change of its words, basis or retention makes a new one."""

    purpose = models.ForeignKey(Purpose, models.CASCADE, "notices", db_index=False)
    number = models.PositiveIntegerField()
    text = Column.SETUP(models.TextField(blank=True))
    translations = Column.SETUP(models.JSONField(default=dict, db_default={}))  # of the text, by language
    basis = models.CharField(choices=Basis)
    retention_days = models.PositiveIntegerField()

    class Meta:
        constraints = [isolation(), models.UniqueConstraint(fields=["purpose", "number"], name="notice_once")]


class ConsentRecord(TenantRow):
    """One choice that a person made. It outlives their withdrawal, so it has no foreign key to them."""

    class Act(models.TextChoices):
        GRANTED = "granted", _("Agreed")
        WITHDRAWN = "withdrawn", _("Withdrew consent")
        OBJECTED = "objected", _("Objected")
        SHARED = "shared", _("Agreed to share a memory")
        UNSHARED = "unshared", _("Stopped sharing a memory")

    subject_id = person_id(models.UUIDField())
    notice = models.ForeignKey(Notice, models.PROTECT, "+", db_index=False)
    # That of the translation which was shown. It is empty for the notice's own text.
    language = models.CharField(choices=Language, blank=True, db_default="", default="")
    act = models.CharField(choices=Act)
    # That someone agreed to, say, "sexuality" is itself a fact about them.
    categories: EncryptedField[list[str]] = EncryptedField(key=records_key)
    memory_id = Column.EVIDENCE(models.UUIDField(null=True))
    # The memories that had waited for this consent.
    released_ids = Column.EVIDENCE(ArrayField(models.UUIDField(), default=list))
    relayed_by_id = Column.EVIDENCE(models.UUIDField(null=True))  # the host's agent; None in the portal

    class Meta:
        constraints = [isolation()]
        indexes = [models.Index(fields=["subject_id", "created_at"], name="consent_by_subject")]

    @property
    def shown_notice(self) -> str:
        text: str = self.notice.translations.get(self.language, self.notice.text)
        return text

    @property
    def is_grant(self) -> bool:
        return self.act in {self.Act.GRANTED, self.Act.SHARED}

    @property
    def category_names(self) -> str:
        return ", ".join(str(Category(name).label) for name in self.categories)
