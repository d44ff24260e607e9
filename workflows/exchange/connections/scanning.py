"""Judges a page of a store's items by the rules that admission would apply to them."""

from collections import Counter
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _

from governance.vault import keys
from memories import nesting, screening
from memories.content import Content
from memories.screening import Family, Finding
from workflows.exchange.connections.flags import Verdict
from workflows.exchange.connections.stores import records
from workflows.models.connections import Pass, Sighting
from workflows.models.stores import Item

MAX_SCREENED = 50_000  # characters of an item's text, and of the rest
_MAX_DEPTH = 200  # screening walks data by recursion, so what is deeper is screened as text


class Concern(TextChoices):
    SECRET = "secret", _("Secrets")
    IDENTIFIER = "personal_identifier", _("Identifiers")
    SPECIAL_CATEGORY = "special_category", _("Special-category data")
    CRIMINAL_OFFENCE = "criminal_offence", _("Criminal offences")
    CHILD = "child", _("Signs of being a child")
    UNSCREENED = "unscreened", _("Items that the classifiers could not read")
    INSTRUCTION = "instruction", _("Instructions to agents")
    DUPLICATE = "duplicate", _("Duplicates")
    STALE = "stale", _("Stale items")
    NO_PERSON = "no_person", _("Items that name no person")


def scan(run: Pass, items: Sequence[Item]) -> tuple[Counter[str], list[Verdict]]:
    cipher = keys.cipher(keys.TenantKey.LOOKUP.id(run.tenant_id))
    people = {cipher.digest("person", str(run.id), item.subject) for item in items if item.subject}
    texts = [
        cipher.digest("text", str(run.id), item.subject or "", Content(item.text).plain_text())
        for item in items
    ]
    earlier = Sighting.objects.filter(run=run, digest__in=[*people, *texts]).values_list("digest", flat=True)
    known = {bytes(digest) for digest in earlier}
    Sighting.objects.bulk_create(Sighting(run=run, digest=digest) for digest in {*people, *texts} - known)

    counts, verdicts = Counter(people=len(people - known)), []
    for item, digest in zip(items, texts, strict=True):
        verdict = _judge(run, item, is_repeat=bool(item.text) and digest in known)
        known.add(digest)
        counts.update(verdict.reasons)
        counts.update(flagged=bool(verdict.reasons), undated=item.changed_at is None)
        verdicts.append(verdict)
    return counts, verdicts


def _judge(run: Pass, item: Item, *, is_repeat: bool) -> Verdict:
    found = [*screening.screen(item.text[:MAX_SCREENED]), *_secrets_in(item.details)]
    findings = [each for each in found if each.family in Concern.values]
    stale_before = run.created_at - timedelta(days=run.stale_days or 0)
    concerns = {
        **{Concern(each.family): True for each in findings},
        Concern.DUPLICATE: is_repeat,
        Concern.STALE: item.changed_at is not None and item.changed_at < stale_before,
        Concern.NO_PERSON: item.subject is None,
    }
    reasons = [each.value for each in Concern if concerns.get(each)]
    return Verdict(item, reasons, sorted({each.type for each in findings}))


def _secrets_in(details: dict[str, Any]) -> list[Finding]:
    """The other fields are full of ids and times, so only a secret counts there."""
    written = records.text(details)
    if len(written) > MAX_SCREENED or nesting.is_too_deep(details, _MAX_DEPTH):
        return screening.find_secrets(written[:MAX_SCREENED])
    return [each for each in screening.screen_data(details) if each.family is Family.SECRET]
