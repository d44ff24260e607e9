from uuid import UUID

from django import template

from governance.actors import Actor
from workflows.compliance.stores import asking
from workflows.compliance.stores.outcomes import Outcome
from workflows.models.connections import Errand

register = template.Library()


@register.simple_tag
def errands_of(actor: Actor, request_id: UUID) -> list[tuple[Errand, Outcome]]:
    return [(each, Outcome.of(each)) for each in asking.visible_errands(actor).filter(request_id=request_id)]
