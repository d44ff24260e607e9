from uuid import UUID

from django import template

from governance import grants
from governance.actors import Actor
from governance.models.grants import AccessGrant

register = template.Library()


@register.simple_tag
def live_grant(actor: Actor, subject_id: UUID) -> AccessGrant | None:
    return grants.live_grant(actor, subject_id)
