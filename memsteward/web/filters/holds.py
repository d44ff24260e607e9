"""The filters that the list of holds and its API route share."""

from typing import Any

import django_filters as filters
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from governance.models import Hold


class HoldFilter(filters.FilterSet):
    status = filters.ChoiceFilter(
        choices=[("in_force", _("In force")), ("due", _("Due for review")), ("released", _("Released"))],
        method="by_status",
        label=_("Status"),
        empty_label=_("Any"),
    )
    ground = filters.ChoiceFilter(choices=Hold.Ground.choices, label=_("Ground"), empty_label=_("Any"))
    owner_id = filters.UUIDFilter(label=_("Owner"))
    subject_id = filters.UUIDFilter(method="by_person", label=_("Person"))

    def by_status(self, holds: QuerySet[Hold], name: str, status: str) -> QuerySet[Hold]:
        chosen = holds.filter(released_at__isnull=status != "released")
        return chosen.filter(review_on__lte=timezone.localdate()) if status == "due" else chosen

    def by_person(self, holds: QuerySet[Hold], name: str, subject_id: Any) -> QuerySet[Hold]:
        return holds.filter(Q(subject_id=subject_id) | Q(subject_ids__contains=[subject_id]))
