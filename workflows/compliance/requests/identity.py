"""Whether the last check of a requester's identity failed. While it stands, nothing is given out."""

from django.utils.translation import gettext as _

from governance.errors import Conflict
from workflows.models.privacy import PrivacyRequest, RequestStep

Kind = RequestStep.Kind


def in_doubt(request: PrivacyRequest) -> bool:
    checks = request.steps.filter(kind__in=[Kind.IDENTITY_CONFIRMED, Kind.IDENTITY_DOUBTED])
    return checks.values_list("kind", flat=True).last() == Kind.IDENTITY_DOUBTED


def require_no_doubt(request: PrivacyRequest) -> None:
    if in_doubt(request):
        message = _("The last identity check failed, so nothing is done or given out until one passes.")
        raise Conflict(message, code="identity_in_doubt")
