"""What admins do with webhooks."""

import uuid
from collections.abc import Collection
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.db.models import Count, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from audit.records import rfc3339
from audit.vocabulary import Action
from governance import journal, outbound
from governance.actions import action
from governance.actors import Actor
from governance.db.locks import lock_setup
from governance.db.slugs import name_for
from governance.errors import Conflict, Invalid
from governance.events import record
from governance.models.base import found
from governance.outbound import signatures
from governance.permissions import Permission
from governance.vault.models import JournalEntry
from workflows.evidence import feed
from workflows.exchange.webhooks import messages, sending
from workflows.exchange.webhooks.topics import TEST
from workflows.models.webhooks import Delivery, Topic, Webhook

MAX_WEBHOOKS = 20
SECRET_OVERLAP = timedelta(hours=24)
_REMOVED, _OUTDATED = "webhook.removed", "webhook.outdated"


def visible_webhooks(actor: Actor) -> QuerySet[Webhook]:
    actor.require(Permission.SETUP_READ)
    return Webhook.objects.order_by("created_at")


def access_webhook(actor: Actor, webhook_id: UUID) -> Webhook:
    return found(visible_webhooks(actor).filter(id=webhook_id).first())


def with_counts(webhooks: QuerySet[Webhook]) -> QuerySet[Webhook]:
    return webhooks.annotate(
        waiting=Count("deliveries", filter=Q(deliveries__status=Delivery.Status.PENDING)),
        given_up=Count("deliveries", filter=Q(deliveries__status=Delivery.Status.FAILED)),
    )


def failing(actor: Actor) -> QuerySet[Webhook]:
    """Return those whose last delivery failed, or that have messages which were given up."""
    lost = Delivery.objects.filter(status=Delivery.Status.FAILED).values("webhook_id")
    return visible_webhooks(actor).filter(Q(failures__gt=0) | Q(id__in=lost), enabled=True)


def given_up(webhook: Webhook) -> QuerySet[Delivery]:
    return webhook.deliveries.filter(status=Delivery.Status.FAILED)


def witnesses() -> QuerySet[Webhook]:
    """Return the webhooks that are sent the audit log's checkpoints."""
    return Webhook.objects.filter(enabled=True, topics__contains=[Topic.CHECKPOINTS])


@action(Permission.SETUP_WRITE)
def create_webhook(actor: Actor, url: str, topics: Collection[str], name: str = "") -> Webhook:
    """Create a webhook, which is sent the events from now on and no earlier ones."""
    outbound.checked_address(url)
    lock_setup()
    if Webhook.objects.count() >= MAX_WEBHOOKS:
        raise Conflict(_("An organisation can have %d webhooks.") % MAX_WEBHOOKS, code="too_many_webhooks")
    webhook = Webhook.objects.create(
        name=name_for("webhook", name),
        url=url,
        topics=_chosen(topics),
        secret=signatures.new_secret(),
        cursor=str(feed.end(actor.tenant_id)),
    )
    record(actor, Action.WEBHOOK_CREATED, webhook, topics=webhook.topics)
    return webhook


@action(Permission.SETUP_WRITE)
def update_webhook(actor: Actor, /, webhook_id: UUID, **changes: Any) -> Webhook:
    """Takes `name`, `url`, `topics` and `enabled`. What it misses while it is off is sent later."""
    webhook = _lock(actor, webhook_id)
    if "name" in changes:
        changes["name"] = name_for("webhook", changes["name"])
    if "topics" in changes:
        changes["topics"] = _chosen(changes["topics"])
    changes = {name: value for name, value in changes.items() if value != getattr(webhook, name)}
    if "url" in changes:
        outbound.checked_address(changes["url"])
    if "url" in changes or changes.get("enabled") is False:
        journal.write(_OUTDATED, [webhook.id])
    if changes.get("enabled"):
        # The time in which it was off does not count towards giving up.
        webhook.deliveries.filter(status=Delivery.Status.PENDING).update(queued_at=timezone.now())
    if changes:
        _save(webhook, **changes, rests_until=timezone.now())
        state: dict[str, Any] = {"topics": webhook.topics, "enabled": webhook.enabled}
        record(actor, Action.WEBHOOK_UPDATED, webhook, changed=sorted(changes), **state)
    return webhook


@action(Permission.SETUP_WRITE)
def replace_secret(actor: Actor, webhook_id: UUID) -> Webhook:
    """For a day, messages carry a signature by the old secret as well."""
    webhook = _lock(actor, webhook_id)
    journal.write(_OUTDATED, [webhook.id])
    until = timezone.now() + SECRET_OVERLAP
    _save(webhook, secret=signatures.new_secret(), old_secret=webhook.secret, old_secret_until=until)
    record(actor, Action.WEBHOOK_UPDATED, webhook, new_secret=True)
    return webhook


@action(Permission.SETUP_WRITE)
def remove_webhook(actor: Actor, webhook_id: UUID) -> None:
    webhook = _lock(actor, webhook_id)
    journal.write(_REMOVED, [webhook.id])
    record(actor, Action.WEBHOOK_REMOVED, webhook)
    webhook.delete()


@action(Permission.SETUP_WRITE)
def send_test(actor: Actor, webhook_id: UUID) -> Delivery:
    webhook, data = access_webhook(actor, webhook_id), {"tenant_id": str(actor.tenant_id)}
    delivery = messages.delivery(webhook, TEST, uuid.uuid4().hex, rfc3339(timezone.now()), data)
    delivery.save(force_insert=True)
    sending.attempt(webhook, delivery, retry=False)
    sending.keep(webhook, [delivery])
    return delivery


@action(Permission.SETUP_WRITE)
def send_again(actor: Actor, webhook_id: UUID, delivery_id: UUID | None = None) -> int:
    """Queue one message again, or else all that were given up."""
    webhook, now = _lock(actor, webhook_id), timezone.now()
    which: dict[str, Any] = {"id": delivery_id} if delivery_id else {"status": Delivery.Status.FAILED}
    count = webhook.deliveries.filter(**which).update(
        status=Delivery.Status.PENDING, tries=0, queued_at=now, due_at=now
    )
    if delivery_id:
        found(count or None)
    _save(webhook, rests_until=now)
    record(actor, Action.WEBHOOK_RESENT, webhook, count=count)
    return count


def _lock(actor: Actor, webhook_id: UUID) -> Webhook:
    return found(visible_webhooks(actor).select_for_update(no_key=True).filter(id=webhook_id).first())


def _save(webhook: Webhook, **changes: Any) -> None:
    for name, value in changes.items():
        setattr(webhook, name, value)
    webhook.save(update_fields=list(changes))


def _chosen(topics: Collection[str]) -> list[str]:
    if not topics or not set(topics) <= set(Topic.values):
        raise Invalid("topics", _("Choose one or more of: %s.") % ", ".join(Topic.values))
    return [topic for topic in Topic.values if topic in topics]


@journal.replays(_REMOVED)
def _remove_again(entry: JournalEntry) -> None:
    Webhook.objects.filter(id=entry.target_id).delete()


@journal.replays(_OUTDATED)
def _switch_off(entry: JournalEntry) -> None:
    """The journal holds no address or secret, and the restored ones have been given up."""
    Webhook.objects.filter(id=entry.target_id).update(enabled=False)


def deliveries_of(actor: Actor, webhook_id: UUID, status: str | None) -> QuerySet[Delivery]:
    deliveries = access_webhook(actor, webhook_id).deliveries
    return deliveries.filter(status=status) if status else deliveries.all()
