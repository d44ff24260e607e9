"""Whether the last check of a requester's identity failed. While it stands, nothing is given out."""

from django.utils.translation import gettext as _

from audit.vocabulary import ActorType
from governance.errors import Conflict
from workflows.models.privacy import PrivacyRequest, RequestStep

Kind = RequestStep.Kind


def in_doubt(request: PrivacyRequest) -> bool:
    checks = request.steps.filter(kind__in=[Kind.IDENTITY_CONFIRMED, Kind.IDENTITY_DOUBTED])
    return checks.values_list("kind", flat=True).last() == Kind.IDENTITY_DOUBTED


def was_verified_by_its_filer(request: PrivacyRequest) -> bool:
    """Whether a privacy tool vouched for it when it filed it, and nothing has made that check lapse since."""
    checks = request.steps.filter(kind__in=[Kind.IDENTITY_CONFIRMED, Kind.IDENTITY_DOUBTED])
    by_the_tool = checks.filter(actor_type=ActorType.AGENT, actor_id=request.filed_by_id)
    return request.identity_confirmed_on is not None and by_the_tool.exists()


def rests_on_a_keys_word(request: PrivacyRequest) -> bool:
    checks = request.steps.filter(kind=Kind.IDENTITY_CONFIRMED)
    return checks.values_list("actor_type", flat=True).last() == ActorType.AGENT


def require_no_doubt(request: PrivacyRequest) -> None:
    if in_doubt(request):
        message = _("The last identity check failed, so nothing is done or given out until one passes.")
        raise Conflict(message, code="identity_in_doubt")
