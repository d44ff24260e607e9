"""Lets any page show privacy requests, erasures and holds."""

from datetime import datetime
from uuid import UUID

from django import template
from django.utils.dateparse import parse_datetime

from governance.actors import Actor
from governance.tenancy import current_tenant_id
from governance.vault import keys
from memories.versions import held
from workflows.compliance.erasure import keeping, links, progress, tally
from workflows.compliance.requests.access import to_know_of
from workflows.compliance.stores import asking
from workflows.compliance.stores.outcomes import Outcome
from workflows.models.connections import Errand

register = template.Library()

register.simple_tag(progress.status_of, name="erasure_status")
register.simple_tag(links.url_of, name="erasure_link")
register.simple_tag(held.is_held, name="memory_is_held")
register.simple_tag(keeping.holds_on_any_self, name="holds_on")
register.simple_tag(to_know_of, name="requests_to_know_of")
register.filter("labelled", tally.labelled)


@register.simple_tag
def verifier_key() -> str:
    return str(keys.signer(current_tenant_id()).verifier)


@register.simple_tag
def errands_of(actor: Actor, request_id: UUID) -> list[tuple[Errand, Outcome]]:
    return [(each, Outcome.of(each)) for each in asking.errands_of(actor, request_id)]


@register.filter
def moment(text: str) -> datetime | None:
    return parse_datetime(text)
