from collections.abc import Mapping
from dataclasses import dataclass, field, fields

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from audit.vocabulary import Action
from governance.actions import action
from governance.actors import Actor, AgentActor
from governance.db.changes import assign
from governance.db.locks import lock_setup
from governance.db.slugs import check_slug, name_for
from governance.errors import Forbidden, Invalid
from governance.events import record
from governance.journal import rules
from governance.languages import Language
from governance.models import Notice, Purpose
from governance.models.base import found
from governance.permissions import Permission
from governance.policy import drafting
from governance.vocabulary import Basis

MAX_RETENTION_DAYS = 36_500
MAX_NOTICE = 4000


@dataclass(frozen=True, kw_only=True)
class PurposeSpec:
    slug: str
    name: str = ""
    basis: str = Basis.LEGITIMATE_INTEREST
    retention_days: int = 180
    notice: str = ""
    translations: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    remember: str = ""
    never_remember: str = ""
    is_default: bool = False

    @classmethod
    def of(cls, purpose: Purpose) -> "PurposeSpec":
        return cls(**{part.name: getattr(purpose, part.name) for part in fields(cls)})


FIRST_PURPOSE = PurposeSpec(slug="personalization")


def all_purposes() -> dict[str, Purpose]:
    return {purpose.slug: purpose for purpose in Purpose.objects.all()}


def purposes_of(actor: Actor) -> list[Purpose]:
    return [
        each
        for each in all_purposes().values()
        if not isinstance(actor, AgentActor) or each.slug in actor.purposes
    ]


def visible_purposes(actor: Actor) -> QuerySet[Purpose]:
    actor.require(Permission.SETUP_READ)
    return Purpose.objects.all()


def access_purpose(slug: str) -> Purpose:
    return found(Purpose.objects.filter(slug=slug).first())


def purpose_for(actor: Actor, slug: str | None, known: Mapping[str, Purpose] | None = None) -> Purpose:
    """Return the purpose named or, with none, the tenant's default if the actor has it, else its first."""
    known = all_purposes() if known is None else known
    allowed = actor.purposes if isinstance(actor, AgentActor) else tuple(known)
    if not allowed:
        raise Invalid("purpose", _("There is no purpose to use. An admin has to add one first."))
    if slug is None:
        return next((known[name] for name in allowed if known[name].is_default), known[allowed[0]])
    if slug not in known:
        raise Invalid("purpose", _("No such purpose. Use one of: %s.") % ", ".join(allowed))
    if slug not in allowed:
        message = _("This agent is not registered for that purpose. It has: %s.") % ", ".join(allowed)
        raise Forbidden(message, code="purpose_not_allowed", resource=("purpose", known[slug].id))
    return known[slug]


@action(Permission.SETUP_WRITE)
def create_purpose(actor: Actor, spec: PurposeSpec) -> Purpose:
    lock_setup()
    _check(spec)
    if Purpose.objects.filter(slug=spec.slug).exists():
        raise Invalid("slug", _("Another purpose has this name already."), code="taken")
    if spec.is_default:
        Purpose.objects.update(is_default=False)
    purpose = Purpose.objects.create(
        slug=check_slug(spec.slug),
        name=name_for(spec.slug, spec.name),
        basis=spec.basis,
        retention_days=spec.retention_days,
        notice=spec.notice,
        translations=_translations(spec),
        remember=spec.remember,
        never_remember=spec.never_remember,
        is_default=not Purpose.objects.filter(is_default=True).exists(),
    )
    _publish_notice(purpose)
    record(actor, Action.PURPOSE_CREATED, purpose, basis=spec.basis, retention_days=spec.retention_days)
    return purpose


@action(Permission.SETUP_WRITE)
def update_purpose(actor: Actor, spec: PurposeSpec) -> Purpose:
    """A shorter retention applies to the memories that exist, too."""
    lock_setup()
    _check(spec)
    purpose = access_purpose(spec.slug)
    told = _notices_in(purpose)
    is_cut = spec.retention_days < purpose.retention_days
    if spec.is_default:
        Purpose.objects.exclude(id=purpose.id).update(is_default=False)
    changed = assign(
        purpose,
        name=name_for(spec.slug, spec.name),
        basis=spec.basis,
        retention_days=spec.retention_days,
        notice=spec.notice,
        translations=_translations(spec),
        remember=spec.remember,
        never_remember=spec.never_remember,
        is_default=spec.is_default or purpose.is_default,
    )
    if {"notice", "basis", "retention_days"}.intersection(changed) or _notices_in(purpose) != told:
        _publish_notice(purpose)
    if changed:
        rules.keep_purpose(purpose)
        record(
            actor,
            Action.PURPOSE_UPDATED,
            purpose,
            changed=changed,
            basis=spec.basis,
            retention_days=spec.retention_days,
        )
    if is_cut:
        drafting.reissue(actor)
    return purpose


def _publish_notice(purpose: Purpose) -> None:
    assign(purpose, notice_number=purpose.notice_number + 1)
    purpose.notices.create(
        number=purpose.notice_number,
        text=purpose.notice,
        translations=_notices_in(purpose),
        basis=purpose.basis,
        retention_days=purpose.retention_days,
    )


def _notices_in(purpose: Purpose) -> dict[str, str]:
    return {
        language: parts["notice"] for language, parts in purpose.translations.items() if "notice" in parts
    }


def _translations(spec: PurposeSpec) -> dict[str, dict[str, str]]:
    others = [each for each in Language.values if each != Language.ENGLISH]
    if not set(spec.translations) <= set(others):
        raise Invalid("translations", _("Choose among: %s.") % ", ".join(others))
    kept = {
        language: {name: text.strip() for name, text in parts.items() if text.strip()}
        for language, parts in spec.translations.items()
    }
    if any(len(text) > MAX_NOTICE or "\0" in text for parts in kept.values() for text in parts.values()):
        raise Invalid("translations", _("Use up to %d characters of text.") % MAX_NOTICE)
    return {language: parts for language, parts in kept.items() if parts}


def _check(spec: PurposeSpec) -> None:
    for name in ("notice", "remember", "never_remember"):
        if len(text := getattr(spec, name)) > MAX_NOTICE or "\0" in text:
            raise Invalid(name, _("Use up to %d characters of text.") % MAX_NOTICE)
    if spec.basis not in Basis.values:
        raise Invalid("basis", _("Use one of: %s.") % ", ".join(Basis.values))
    if not 1 <= spec.retention_days <= MAX_RETENTION_DAYS:
        raise Invalid("retention_days", _("Use a number of days from 1 to %d.") % MAX_RETENTION_DAYS)


def notices_of(purpose: Purpose) -> QuerySet[Notice]:
    return purpose.notices.order_by("-number")
