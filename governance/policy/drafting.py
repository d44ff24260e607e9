"""A policy changes in two steps, so that an admin can see what a draft would do before it does it."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from django.db.models import Max, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from audit.vocabulary import Action
from governance import policy
from governance.actions import action
from governance.actors import Actor
from governance.db.locks import lock_setup
from governance.errors import Conflict
from governance.events import record
from governance.journal.rules import keep_policy
from governance.models import PolicyVersion
from governance.models.base import found
from governance.permissions import Permission
from governance.policy import Difference, Policy


def visible_versions(actor: Actor) -> QuerySet[PolicyVersion]:
    actor.require(Permission.SETUP_READ)
    return PolicyVersion.objects.all()


def access_version(actor: Actor, number: int) -> PolicyVersion:
    return found(visible_versions(actor).filter(number=number).first())


def differences(version: PolicyVersion) -> list[Difference]:
    base = PolicyVersion.objects.filter(number=version.based_on).first() if version.based_on else None
    return Policy.of(version).rules.differences_from(Policy.of(base).rules) if base else []


def can_activate(version: PolicyVersion) -> bool:
    return version.activated_at is None and version.based_on == policy.active().version


@action(Permission.SETUP_WRITE)
def draft_policy(actor: Actor, changes: Mapping[str, Any]) -> PolicyVersion:
    lock_setup()
    current = policy.active()
    rules = current.rules.changed(changes)
    version = PolicyVersion.objects.create(
        number=PolicyVersion.objects.aggregate(last=Max("number"))["last"] + 1,
        based_on=current.version,
        rules=asdict(rules),
        author_id=actor.id,
    )
    record(actor, Action.POLICY_DRAFTED, version, number=version.number)
    return version


@action(Permission.SETUP_WRITE)
def activate_version(actor: Actor, number: int) -> PolicyVersion:
    lock_setup()
    version = access_version(actor, number)
    if not can_activate(version):
        message = _("Only a draft of the active policy can be activated. Make a new draft.")
        raise Conflict(message, code="policy_changed")
    version.activated_at = timezone.now()
    version.save(update_fields=["activated_at"])
    keep_policy(version)
    changed = [each.name for each in differences(version)]
    record(actor, Action.POLICY_ACTIVATED, version, number=number, changed=changed)
    return version


def reissue(actor: Actor) -> PolicyVersion:
    """Activate the same rules under a new number, so that every memory is checked again."""
    return activate_version(actor, draft_policy(actor, {}).number)


def open_drafts(actor: Actor) -> QuerySet[PolicyVersion]:
    drafts = visible_versions(actor).filter(based_on=policy.active().version, activated_at=None)
    return drafts.order_by("-number")
