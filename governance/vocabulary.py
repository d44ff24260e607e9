"""The fixed sets that agents are registered with and memories are filed under."""

from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _


class Scope(TextChoices):
    USER = "user", _("Private")
    TEAM = "team", _("Team")
    APPLICATION = "application", _("Application")
    TENANT = "tenant", _("Whole organisation")
    GLOBAL = "global", _("Every organisation")


class AliasType(TextChoices):
    EMAIL = "email", _("Email address")
    PHONE = "phone", _("Phone number")
    ID = "id", _("Other id")


class Basis(TextChoices):
    LEGITIMATE_INTEREST = "legitimate_interest", _("Legitimate interest")
    CONSENT = "consent", _("Consent")
    CONTRACT = "contract", _("Contract")


class Source(TextChoices):
    USER_STATEMENT = "user_statement", _("Something a person said")
    USER_SETTING = "user_setting", _("A setting that a person chose")
    TRUSTED_SYSTEM = "trusted_system", _("A trusted system")
    MODEL_INFERENCE = "model_inference", _("A model’s guess")
    TOOL_OUTPUT = "tool_output", _("A tool’s output")
    DOCUMENT = "document", _("A document")
    IMPORT = "import", _("An import")
    PORTAL = "portal", _("The person, in the portal")
    REQUEST = "privacy_request", _("The person, in a privacy request")
    STAFF = "staff", _("Written by staff")


# Only Memsteward itself can vouch that the person or a staff member typed something.
CLAIMABLE_SOURCES = [
    source for source in Source if source not in {Source.PORTAL, Source.REQUEST, Source.STAFF}
]


class Category(TextChoices):
    """The special categories of GDPR Article 9."""

    HEALTH = "health", _("health")
    ETHNICITY = "ethnicity", _("ethnic origin")
    POLITICS = "politics", _("political opinions")
    RELIGION = "religion", _("religion or beliefs")
    UNION = "union", _("trade union membership")
    GENETIC = "genetic", _("genetic data")
    BIOMETRIC = "biometric", _("biometric data")
    SEXUALITY = "sexuality", _("sex life or orientation")


class Sensitivity(TextChoices):
    """In rising order. An agent gets memories up to its own ceiling."""

    NORMAL = "normal", _("Everyday memories only")
    PERSONAL = "personal", _("Also contact details")
    SENSITIVE = "sensitive", _("Also special categories, account and id numbers")


def within(ceiling: str) -> frozenset[str]:
    return frozenset(Sensitivity.values[: Sensitivity.values.index(ceiling) + 1])
