"""Lets pages that belong to others show holds and erasures."""

from datetime import datetime
from uuid import UUID

from django import template
from django.utils.dateparse import parse_datetime

from governance.tenancy import current_tenant_id
from governance.vault import keys
from memories.versions import held
from workflows.compliance.erasure import keeping, links, progress, tally, undecided

register = template.Library()

register.simple_tag(progress.status_of, name="erasure_status")
register.simple_tag(links.url_of, name="erasure_link")
register.simple_tag(held.is_held, name="memory_is_held")
register.simple_tag(undecided.most_urgent, name="undecided_erasures")
register.filter("labelled", tally.labelled)


@register.simple_tag
def holds_on(subject_id: UUID) -> list[keeping.Keeping]:
    return keeping.holds_on_any_self(subject_id)


@register.simple_tag
def verifier_key() -> str:
    return str(keys.signer(current_tenant_id()).verifier)


@register.filter
def moment(text: str) -> datetime | None:
    return parse_datetime(text)
