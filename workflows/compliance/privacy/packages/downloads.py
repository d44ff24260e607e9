"""Who gets a package."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from uuid import UUID

from django.utils import timezone
from django.utils.translation import gettext as _

from audit.vocabulary import Action
from governance import languages
from governance.actions import action
from governance.actors import Actor, AgentActor, PersonActor, StaffActor
from governance.errors import Conflict, Forbidden
from governance.events import record
from governance.grants import reveals, trail
from governance.models import cases
from governance.models.grants import AccessPurpose
from governance.people import owners
from governance.permissions import Permission
from governance.vocabulary import Sensitivity
from workflows.compliance.privacy.packages import storage
from workflows.compliance.requests import identity, lifecycle
from workflows.compliance.requests.access import locked_request
from workflows.models.packages import Package

MAX_PER_HOUR = 20
_LONG_ENOUGH_TO_FETCH = timedelta(minutes=15)


@dataclass(frozen=True)
class Download:
    package: Package
    parts: Iterator[bytes]


@action(Permission.MEMORIES_READ)
def at_once(actor: PersonActor, kind: str) -> Download:
    """With no request, so without mentions and outside stores, which take staff."""
    owners.lock(actor.subject_id)
    recent = trail.events_about(actor, Action.PACKAGE_DOWNLOADED)
    if recent.filter(timestamp__gt=timezone.now() - timedelta(hours=1)).count() >= MAX_PER_HOUR:
        message = _("You can download your data %d times in an hour. Try again later.") % MAX_PER_HOUR
        raise Conflict(message, code="too_many_downloads")
    expires_at = timezone.now() + _LONG_ENOUGH_TO_FETCH
    package = storage.fill(
        Package.objects.create(subject_id=actor.subject_id, kind=kind, expires_at=expires_at),
        languages.current(),
    )
    record(actor, Action.PACKAGE_DOWNLOADED, package, subject_id=actor.subject_id, kind=kind)
    return Download(package, storage.read(package))


@action(Permission.REQUESTS_WRITE, Permission.MEMORIES_READ, Permission.REQUESTS_ACCESS)
def of_request(actor: Actor, request_id: UUID) -> Download:
    """For the person, or for whoever passes it on: an officer with a grant, or the tool that vouched."""
    if isinstance(actor, AgentActor):
        actor.require(Permission.REQUESTS_ACCESS)
    request = locked_request(actor, request_id)
    identity.require_no_doubt(request)
    if isinstance(actor, AgentActor) and not identity.was_verified_by_its_filer(request):
        message = _("A key gets only the package of a request that it filed with `identity_verified`.")
        raise Forbidden(message, code="not_verified", resource=("privacyrequest", request.id))
    package = storage.package_of(request)
    if package is None:
        raise Conflict(_("There is no package: it is not ready yet, or it has expired."), code="no_package")
    package = storage.fill(
        package, languages.current() if isinstance(actor, PersonActor) else request.language
    )
    if isinstance(actor, AgentActor) and Sensitivity.SENSITIVE not in actor.sensitivities:
        message = _("A package can hold anything, so it needs an agent with the highest sensitivity ceiling.")
        raise Forbidden(message, code="above_ceiling", resource=("privacyrequest", request.id))
    if isinstance(actor, StaffActor):
        reveals.reveal(actor, package.subject_id, reveals.Shown.PACKAGE, request, special=package.special)
    lifecycle.note(actor, request, lifecycle.Kind.DOWNLOADED, event=Action.PACKAGE_DOWNLOADED)
    return Download(package, storage.read(package))


@cases.finds_cases
def _packages_to_hand_over(subject_ids: set[UUID]) -> Iterator[cases.Case]:
    """A request is completed before its package can be fetched, so it stays a reason for that long."""
    for package in storage.live().filter(subject_id__in=subject_ids).select_related("request"):
        if request := package.request:
            label = _("Handing over the package of request %s") % request.number
            yield cases.Case(request.id, package.subject_id, AccessPurpose.PRIVACY_REQUEST, label)
