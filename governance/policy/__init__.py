"""A tenant's rules for what may be remembered, for how long, and on whose approval."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Self

from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from governance.errors import Invalid
from governance.models import PolicyVersion
from governance.policy import terms

MAX_DAYS = 36_500


class Treatment(TextChoices):
    ALLOW = "allow", _("Allow and label")
    REDACT = "redact", _("Redact")
    CONSENT = "consent", _("Keep with consent")
    HOLD = "hold", _("Hold for review")
    REFUSE = "refuse", _("Refuse")


@dataclass(frozen=True)
class Rule:
    """How one field of `Rules` is shown and checked. Forms, the API and differences are all built from it."""

    group: StrOrPromise
    label: StrOrPromise
    options: tuple[Treatment, ...] = ()
    least: int = 1
    most: int = MAX_DAYS
    optional: bool = False
    lists_terms: bool = False

    def allows(self, value: object) -> bool:
        if self.lists_terms:
            return isinstance(value, list | tuple) and all(isinstance(each, str) for each in value)
        if self.options:
            return value in self.options
        return self.optional if value is None else type(value) is int and self.least <= value <= self.most

    def show(self, value: Any) -> str:
        if self.lists_terms:
            return " · ".join(value) or str(_("None"))
        return str(
            Treatment(value).label if self.options else _("As its purpose") if value is None else value
        )


def _rule(default: Any, *args: Any, **kwargs: Any) -> Any:
    return field(default=default, metadata={"rule": Rule(*args, **kwargs)})


_IDENTIFIERS, _CONTENT, _GUESSES = (
    _("Identifiers"),
    _("Other content"),
    _("A model’s guesses, until confirmed"),
)
_KINDS, _RECORDS = _("Days to keep, by kind"), _("How long to keep the rest")
_TERMS, _APPROVERS = _("Your own terms"), _("Approvers needed")
_ANY = Treatment.ALLOW, Treatment.REDACT, Treatment.HOLD, Treatment.REFUSE
_GUARDED = Treatment.HOLD, Treatment.REFUSE
_ALLOWED_OR_GUARDED = Treatment.ALLOW, *_GUARDED
_FIXED = {"secret": Treatment.REFUSE, "refused_term": Treatment.REFUSE, "held_term": Treatment.HOLD}


@dataclass(frozen=True, kw_only=True)
class Rules:
    """Secrets have no rule: they are always refused."""

    email: str = _rule(Treatment.ALLOW, _IDENTIFIERS, _("Email addresses"), _ANY)
    phone: str = _rule(Treatment.ALLOW, _IDENTIFIERS, _("Phone numbers"), _ANY)
    ip_address: str = _rule(Treatment.ALLOW, _IDENTIFIERS, _("IP addresses"), _ANY)
    card: str = _rule(Treatment.REFUSE, _IDENTIFIERS, _("Card numbers"), _ANY)
    iban: str = _rule(Treatment.REFUSE, _IDENTIFIERS, _("IBANs"), _ANY)
    national_id: str = _rule(Treatment.REFUSE, _IDENTIFIERS, _("National ids"), _ANY)

    special_category: str = _rule(
        Treatment.CONSENT, _CONTENT, _("Special categories"), (Treatment.CONSENT, Treatment.REFUSE)
    )
    criminal_offence: str = _rule(Treatment.REFUSE, _CONTENT, _("Criminal offences"), _ALLOWED_OR_GUARDED)
    child: str = _rule(Treatment.REFUSE, _CONTENT, _("That the person is a child"), _ALLOWED_OR_GUARDED)
    instruction: str = _rule(Treatment.HOLD, _CONTENT, _("Instructions to the model"), _GUARDED)
    untrusted_source: str = _rule(Treatment.HOLD, _CONTENT, _("Tool output and documents"), _GUARDED)
    temporary: str = _rule(Treatment.REFUSE, _CONTENT, _("Temporary things"), _ALLOWED_OR_GUARDED)

    refused_terms: tuple[str, ...] = _rule((), _TERMS, _("Refuse"), lists_terms=True)
    held_terms: tuple[str, ...] = _rule((), _TERMS, _("Hold for review"), lists_terms=True)
    allowed_terms: tuple[str, ...] = _rule((), _TERMS, _("Allow"), lists_terms=True)

    inference_days: int = _rule(90, _GUESSES, _("Days to keep a guess"))
    inference_confidence: int = _rule(60, _GUESSES, _("Highest confidence, in percent"), most=99)

    automatic_updates: str = _rule(
        Treatment.ALLOW, _("Updates"), _("Setting a replaced memory aside"), (Treatment.ALLOW, Treatment.HOLD)
    )

    preference_days: int | None = _rule(None, _KINDS, _("Preferences"), optional=True)
    fact_days: int | None = _rule(None, _KINDS, _("Facts"), optional=True)
    procedure_days: int | None = _rule(None, _KINDS, _("Procedures"), optional=True)
    episode_days: int | None = _rule(None, _KINDS, _("Episodes"), optional=True)

    consent_days: int = _rule(7, _RECORDS, _("Days to wait for consent"), most=30)
    review_days: int = _rule(30, _RECORDS, _("Days to wait for the person’s review"), most=365)
    trace_days: int = _rule(90, _RECORDS, _("Days to keep traces"))
    session_hours: int = _rule(24, _RECORDS, _("Hours to keep idle sessions"), most=24 * 90)
    run_days: int = _rule(90, _RECORDS, _("Days to keep finished runs"))
    audit_days: int = _rule(2555, _RECORDS, _("Days to keep audit events"), least=183)

    team_approvers: int = _rule(1, _APPROVERS, _("Team memories"), most=2)
    application_approvers: int = _rule(1, _APPROVERS, _("Application memories"), most=2)
    tenant_approvers: int = _rule(1, _APPROVERS, _("Organisation-wide memories"), most=2)
    global_approvers: int = _rule(1, _APPROVERS, _("Global memories (operators only)"), most=2)

    def __post_init__(self) -> None:
        for name in ("refused_terms", "held_terms", "allowed_terms"):  # JSON brings them as lists
            object.__setattr__(self, name, tuple(getattr(self, name)))

    def treatment(self, label: str) -> str:
        return _FIXED.get(label) or str(getattr(self, label))

    def changed(self, changes: Mapping[str, Any]) -> Self:
        for name, value in changes.items():
            rule = RULES.get(name)
            if rule is None or not rule.allows(value):
                raise Invalid(name, str(_("This is not a value that the rule takes.")))
            if rule.lists_terms:
                terms.check(name, value)
        return replace(self, **changes)

    def differences_from(self, before: Self) -> list["Difference"]:
        pairs = ((name, getattr(before, name), getattr(self, name)) for name in RULES)
        return [Difference(name, old, new) for name, old, new in pairs if old != new]

    def approvers(self, scope: str) -> int:
        return int(getattr(self, f"{scope}_approvers"))

    def days_for(self, kind: str) -> int:
        return getattr(self, f"{kind}_days") or MAX_DAYS


RULES: dict[str, Rule] = {each.name: each.metadata["rule"] for each in fields(Rules)}


@dataclass(frozen=True)
class Difference:
    name: str
    before: Any
    after: Any

    @property
    def words(self) -> tuple[str, str, str]:
        rule = RULES[self.name]
        return f"{rule.group}: {rule.label}", rule.show(self.before), rule.show(self.after)


@dataclass(frozen=True)
class Policy:
    version: int
    rules: Rules

    @classmethod
    def of(cls, row: PolicyVersion) -> Self:
        return cls(row.number, Rules(**row.rules))


def active() -> Policy:
    return Policy.of(PolicyVersion.in_force())
