"""Delivers messages at least once, and keeps a log of each attempt."""

import time
from collections.abc import Sequence
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy

from audit.records import rfc3339
from governance import jobs, outbound
from governance.actors import SystemActor
from governance.models import Job
from governance.outbound import signatures
from workflows.exchange.webhooks import messages
from workflows.models.webhooks import Delivery, Webhook

TIMEOUT_SECONDS = 10
RETRIES = [timedelta(minutes=each) for each in (0.25, 1, 5, 30, 120, 300, 600, 1440)]
GIVE_UP_AFTER = timedelta(days=3)
KEPT_FOR = timedelta(days=30)
# After a failure the whole webhook rests, so that a backlog for a dead receiver cannot occupy the workers.
_LONGEST_REST = timedelta(minutes=10)
_BATCH, _BATCH_SECONDS, _ATTEMPTS_KEPT = 50, 5, 20
Status = Delivery.Status


def prepare(tenant_id: UUID) -> bool:
    """Bring the messages up to date, and return whether any is due."""
    if not Webhook.objects.exists():
        return False
    messages.queue_new(tenant_id)
    now = timezone.now()
    stale = Delivery.objects.filter(
        status=Status.PENDING, queued_at__lte=now - GIVE_UP_AFTER, webhook__enabled=True
    )
    stale.update(status=Status.FAILED)
    Delivery.objects.filter(
        status__in=[Status.DELIVERED, Status.FAILED], queued_at__lte=now - KEPT_FOR
    ).delete()
    return _due().exists()


@jobs.job_kind("webhooks.send", gettext_lazy("Send webhook messages"))
def send_due(actor: SystemActor, job: Job) -> jobs.Progress:
    """Send a few messages to whichever webhook has waited longest."""
    first = _due().select_related("webhook").order_by("due_at").first()
    deadline, tried = time.monotonic() + _BATCH_SECONDS, []
    if first:
        for delivery in _due().filter(webhook=first.webhook).order_by("due_at")[:_BATCH]:
            tried.append(delivery)
            if not attempt(first.webhook, delivery) or time.monotonic() > deadline:
                break
        keep(first.webhook, tried)
    return jobs.Progress("sending", len(tried), _due()[:10_000].count())


def attempt(webhook: Webhook, delivery: Delivery, retry: bool = True) -> bool:
    outcome = _post(webhook, delivery)
    now, succeeded = timezone.now(), outcome.get("status") in range(200, 300)
    delivery.attempts = [*delivery.attempts, {"at": rfc3339(now), **outcome}][-_ATTEMPTS_KEPT:]
    if succeeded:
        delivery.status = Status.DELIVERED
    elif retry and delivery.tries < len(RETRIES):
        delivery.due_at = now + RETRIES[delivery.tries]
    else:
        delivery.status = Status.FAILED
    delivery.tries += 1
    webhook.failures = 0 if succeeded else webhook.failures + 1
    return succeeded


def keep(webhook: Webhook, tried: Sequence[Delivery]) -> None:
    """Save the attempts. No lock was held while the receiver answered, so the webhook may be gone by now."""
    seconds = 5 * 2 ** min(webhook.failures, 10) if webhook.failures else 0
    rests_until = timezone.now() + min(timedelta(seconds=seconds), _LONGEST_REST)
    if Webhook.objects.filter(id=webhook.id).update(failures=webhook.failures, rests_until=rests_until):
        Delivery.objects.bulk_update(tried, ["attempts", "status", "due_at", "tries"])


def _post(webhook: Webhook, delivery: Delivery) -> dict[str, Any]:
    url, secrets = webhook.url, webhook.signing_secrets
    try:
        status = signatures.post(url, str(delivery.id), delivery.message, *secrets, timeout=TIMEOUT_SECONDS)
    except outbound.Unreachable as error:
        return {"error": str(error)}
    return {"status": status}


def _due() -> QuerySet[Delivery]:
    now = timezone.now()
    awake = Webhook.objects.filter(enabled=True, rests_until__lte=now)
    return Delivery.objects.filter(webhook__in=awake, status=Status.PENDING, due_at__lte=now)
