"""What other pages say about privacy requests."""

from django import template
from django.db.models import Q, QuerySet

from governance.actors import Actor, PersonActor
from governance.models import Subject
from governance.permissions import Permission
from workflows.compliance.requests.access import visible_requests
from workflows.compliance.requests.register import Figures, figures
from workflows.models.privacy import PrivacyRequest

register = template.Library()


@register.simple_tag
def request_figures(actor: Actor) -> Figures | None:
    return figures(actor) if actor.can(Permission.REQUESTS_READ) else None


@register.simple_tag
def requests_to_know_of(actor: PersonActor) -> QuerySet[PrivacyRequest]:
    """Return those that restrict the person's data, or wait for their answer."""
    restricting = Subject.objects.filter(id=actor.subject_id).values_list("restricted_by", flat=True).first()
    return visible_requests(actor).filter(
        Q(id__in=restricting or []) | Q(clarification_asked_on__isnull=False)
    )
