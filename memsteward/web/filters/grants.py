import django_filters
from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from governance.grants import granting
from governance.models.grants import AccessGrant, AccessPurpose


class GrantFilter(django_filters.FilterSet):
    state = django_filters.ChoiceFilter(
        label=_("State"),
        choices=[("live", _("In force")), ("waiting", _("Waiting for a second approver"))],
        method="in_state",
    )
    purpose = django_filters.ChoiceFilter(label=_("Purpose"), choices=AccessPurpose.choices)
    staff_id = django_filters.UUIDFilter(label=_("Staff"))
    subject_id = django_filters.UUIDFilter(label=_("Person"))

    def in_state(self, rows: QuerySet[AccessGrant], name: str, state: str) -> QuerySet[AccessGrant]:
        return granting.live(rows) if state == "live" else granting.waiting(rows)
