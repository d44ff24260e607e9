"""How long a version may live."""

from datetime import timedelta

from governance.models import Purpose
from governance.policy import Rules
from memories.vocabulary import Awaits


def life(rules: Rules, purpose: Purpose, kind: str, *, unverified: bool) -> timedelta:
    days = timedelta(days=min(purpose.retention_days, rules.days_for(kind)))
    return min(days / 2, timedelta(days=rules.inference_days)) if unverified else days


def longest_wait(rules: Rules, awaits: list[str], *, shared: bool) -> timedelta | None:
    """Return how long it may wait for its person, or None if it does not."""
    if Awaits.CONSENT in awaits or Awaits.AGREEMENT in awaits:
        return timedelta(days=rules.consent_days)
    return timedelta(days=rules.review_days) if awaits and not shared else None
