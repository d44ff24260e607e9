"""Turns the sealed log into messages. Following the tree's order, it skips no event that commits late."""

import uuid
from collections.abc import Iterator
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.utils import timezone

from audit.models import Event
from audit.records import rfc3339
from audit.tree import sealed_trees
from workflows.evidence import feed
from workflows.exchange.webhooks import topics
from workflows.models.webhooks import Delivery, Topic, Webhook

CHECKPOINT_EVERY = timedelta(hours=1)
_BATCH, _BATCHES = 1000, 10
_IDS = ("event_id", "tenant_id", "subject_id", "agent_id", "resource_type", "resource_id", "approval_id")


def queue_new(tenant_id: UUID) -> None:
    """Make each webhook's next messages. They commit with its cursor."""
    for webhook in Webhook.objects.filter(enabled=True).select_for_update(skip_locked=True, no_key=True):
        before = webhook.cursor, webhook.checkpoint_at
        deliveries = [*_from_feed(webhook, tenant_id), *_checkpoint(webhook, tenant_id)]
        Delivery.objects.bulk_create(deliveries, ignore_conflicts=True, batch_size=_BATCH)
        if (webhook.cursor, webhook.checkpoint_at) != before:
            webhook.save(update_fields=["cursor", "checkpoint_at"])


def delivery(webhook: Webhook, kind: str, about: str, timestamp: str, data: dict[str, Any]) -> Delivery:
    message = {"type": kind, "timestamp": timestamp, "data": data}
    return Delivery(id=uuid.uuid5(webhook.id, f"{kind} {about}"), webhook=webhook, message=message)


def _from_feed(webhook: Webhook, tenant_id: UUID) -> Iterator[Delivery]:
    for _batch in range(_BATCHES):
        stretch = feed.read(tenant_id, feed.Cursor.parse(webhook.cursor), _BATCH)
        webhook.cursor = str(stretch.cursor)
        for position, event in stretch.events:
            if event.timestamp >= webhook.created_at:
                yield from _about(webhook, event, position)
        if not stretch.has_more:
            return


def _about(webhook: Webhook, event: Event, position: feed.Cursor) -> Iterator[Delivery]:
    for topic, kind in topics.types_of(event):
        if topic in webhook.topics:
            record = event.as_record()
            data = {name: record[name] or None for name in _IDS} | {
                "log": position.log,
                "index": position.entry,
            }
            yield delivery(webhook, kind, record["event_id"], record["timestamp"], data)


def _checkpoint(webhook: Webhook, tenant_id: UUID) -> Iterator[Delivery]:
    now, last = timezone.now(), webhook.checkpoint_at
    if Topic.CHECKPOINTS in webhook.topics and not (last and now < last + CHECKPOINT_EVERY):
        for tree in sealed_trees(tenant_id)[-1:]:
            webhook.checkpoint_at = now
            data = {"tenant_id": str(tenant_id), "checkpoint": tree.seal.checkpoint}
            # An unchanged checkpoint gives the same id, and so is not sent twice.
            yield delivery(
                webhook, topics.CHECKPOINT, tree.seal.checkpoint, rfc3339(tree.seal.signed_at), data
            )
