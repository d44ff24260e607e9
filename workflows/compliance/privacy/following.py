"""What someone may do with only a confirmed address, or the link in a letter."""

from governance.actors import PersonActor, SystemActor
from governance.errors import NotFound
from governance.models import AddressCheck
from governance.models.base import found
from governance.people.subjects import find_subject
from governance.tenancy import in_tenant
from workflows.compliance.privacy import approval, handling
from workflows.compliance.privacy.packages import downloads
from workflows.compliance.requests import access, identity, intake, lifecycle
from workflows.compliance.requests.wording import clean
from workflows.models.privacy import PrivacyRequest, RequestStep


def file_as_stranger(check: AddressCheck, kind: str, details: str) -> PrivacyRequest:
    """Enter a request under a confirmed address that no one has. Asking again adds to the first."""
    system = SystemActor(tenant_id=check.tenant_id)
    with in_tenant(check.tenant_id):
        earlier = access.requests_of(system, check.address).filter(PrivacyRequest.OPEN, type=kind)
        if same := next((each for each in earlier if each.contact == check.address), None):
            said = {step.words for step in RequestStep.objects.filter(request=same)}
            if (more := clean("details", details)) and more not in said:
                lifecycle.note(system, same, lifecycle.Kind.CLARIFIED, more)
            return same
        filing = intake.Filing(
            type=kind,
            subject=check.address,
            details=details,
            contact=check.address,
            locale=check.language,
            at_front_door=True,
        )
        return approval.file(system, filing)


def answer(request: PrivacyRequest, words: str) -> None:
    handling.clarify(SystemActor(tenant_id=request.tenant_id), request.id, words)


def may_fetch(request: PrivacyRequest) -> bool:
    """Whether the package may go to whoever reads the contact address.

    It must be one of the person's own ids, or staff must have confirmed who gave it. An address that was only
    typed into the portal may have a slip in it, and one that a key has vouched for may be the key's own.
    """
    if not request.contact or request.subject_id is None or identity.in_doubt(request):
        return False
    bearer = find_subject(SystemActor(tenant_id=request.tenant_id), request.contact)
    is_confirmed = request.identity_confirmed_on and request.channel != PrivacyRequest.Channel.PORTAL
    if bearer:
        return bearer.id == request.subject_id
    return bool(is_confirmed) and not identity.rests_on_a_keys_word(request)


def fetch(request: PrivacyRequest, check: AddressCheck) -> downloads.Download:
    if not (check.confirmed and check.address == request.contact and may_fetch(request)):
        raise NotFound
    subject_id = found(request.subject_id)
    return downloads.of_request(
        PersonActor(tenant_id=request.tenant_id, id=subject_id, subject_id=subject_id), request.id
    )
