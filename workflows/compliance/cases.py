"""Open privacy requests and holds are reasons for staff to see a person's content."""

from collections.abc import Iterator
from uuid import UUID

from django.db.models import Q
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from governance.models.base import found
from governance.models.cases import Case, finds_cases
from governance.models.grants import AccessPurpose
from governance.people import holds
from workflows.models.privacy import PrivacyRequest


@finds_cases
def open_requests(subject_ids: set[UUID]) -> Iterator[Case]:
    for request in PrivacyRequest.objects.filter(PrivacyRequest.OPEN, subject_id__in=subject_ids):
        label = _("%(type)s request %(number)s, due on %(day)s") % {
            "type": request.get_type_display(),
            "number": request.number,
            "day": date_format(request.due_on, "j F Y"),
        }
        yield Case(request.id, found(request.subject_id), AccessPurpose.PRIVACY_REQUEST, label)


@finds_cases
def holds_in_force(subject_ids: set[UUID]) -> Iterator[Case]:
    theirs = Q(subject_id__in=subject_ids) | Q(subject_ids__overlap=list(subject_ids))
    for hold in holds.in_force().filter(theirs):
        for subject_id in subject_ids & {hold.subject_id, *hold.subject_ids}:
            yield Case(hold.id, subject_id, AccessPurpose.LEGAL, _("Legal hold %s") % hold.number)
