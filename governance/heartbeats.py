"""Lets the web processes see whether the parts that run elsewhere are doing their work."""

from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.utils import timezone

from governance.models import Heartbeat

Part = Heartbeat.Part

_FRESH_FOR = timedelta(seconds=15)
_SILENT_AFTER = timedelta(minutes=2)


def note(part: Part) -> None:
    """Most calls only read, so that an idle installation seldom writes to its disk."""
    now = timezone.now()
    if not Heartbeat.objects.filter(part=part, seen_at__range=(now - _FRESH_FOR, now)).exists():
        report(part, {})


def report(part: Part, facts: Mapping[str, Any]) -> None:
    Heartbeat.objects.bulk_create(
        [Heartbeat(part=part, seen_at=timezone.now(), facts=facts)],
        update_conflicts=True,
        unique_fields=["part"],
        update_fields=["seen_at", "facts"],
    )


def last(part: Part) -> Heartbeat | None:
    return Heartbeat.objects.filter(part=part).first()


def has_stopped(beat: Heartbeat | None) -> bool:
    """Return whether a part that did run has since been silent for too long."""
    allowed = max(_SILENT_AFTER, timedelta(seconds=3 * settings.SWEEP_SECONDS))
    return beat is not None and beat.seen_at < timezone.now() - allowed
