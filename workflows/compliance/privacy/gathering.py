"""The job behind an access or portability request."""

from datetime import timedelta
from uuid import UUID

from django.db.models import QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from governance import jobs
from governance.actions import action
from governance.actors import Actor, SystemActor
from governance.errors import Conflict
from governance.models import Job, Subject
from governance.models.base import found
from governance.people.subjects import ensure_subject
from governance.permissions import Permission
from workflows.compliance.privacy import answers, searching
from workflows.compliance.privacy.packages import storage
from workflows.compliance.privacy.packages.sections import plain
from workflows.compliance.requests import identity, lifecycle, matching
from workflows.compliance.requests.access import locked, locked_request, subject_of
from workflows.compliance.requests.lifecycle import Status
from workflows.compliance.stores import asking
from workflows.models.packages import Mention, MentionSearch, Package
from workflows.models.privacy import PrivacyRequest

_RECHECK_STORES_AFTER = timedelta(minutes=10)  # an errand that settles wakes the job sooner


@jobs.job_kind("requests.gather", gettext_lazy("Gather a person’s data"))
def gather(actor: SystemActor, job: Job) -> jobs.Progress:
    request_id = found(job.target_id)
    # The search takes no lock: it is long, and the person's agents go on working meanwhile.
    searches = MentionSearch.objects.filter(request_id=request_id, request__status=Status.RUNNING)
    if search := searches.filter(finished_at=None).first():
        searched = searching.advance(search)
        return jobs.Progress("searching", searched, max(search.total - search.searched, 1))
    request = locked(request_id)
    if not request.is_open:
        return jobs.Progress("closed")
    if identity.in_doubt(request) or undecided(request):
        lifecycle.wait(actor, request)
        return jobs.Progress("searched")
    if not asking.settled(request):
        lifecycle.wait(actor, request)
        return jobs.Progress("other stores", remaining=1, wait=_RECHECK_STORES_AFTER)
    outside = [plain(each) for each in asking.copies(request)]
    if subject := subject_of(request) or _known_otherwise(actor, request, bool(outside)):
        storage.make_for_request(request, subject, outside)
        lifecycle.complete(actor, request)
    elif mentions_of(request).exists():
        request.searched = [*request.searched, PrivacyRequest.Searched.WITHHELD]
        lifecycle.complete(actor, request)
    else:
        answers.nothing_held(actor, request)
    return jobs.Progress("packing")


@action(Permission.REQUESTS_WRITE)
def release(actor: Actor, request_id: UUID) -> PrivacyRequest:
    """Have the package made, now that every mention is decided. Until this, decisions can be changed."""
    request = locked_request(actor, request_id)
    if request.type != PrivacyRequest.Type.ACCESS or not _is_held_up(request):
        raise Conflict(_("Only an access request that waits can be released."), code="not_waiting")
    identity.require_no_doubt(request)
    if count := undecided(request):
        raise Conflict(_("Decide every mention first. Undecided: %d.") % count, code="mentions_undecided")
    lifecycle.start(actor, request)
    jobs.enqueue(actor, gather, request.id)
    return request


def resume(actor: Actor, request: PrivacyRequest) -> None:
    """Go on with a package that a failed identity check held up. One with mentions is released by hand."""
    has_mentions = mentions_of(request).exists()
    if request.type in Package.Kind.values and _is_held_up(request) and not has_mentions:
        lifecycle.start(actor, request)
        jobs.enqueue(actor, gather, request.id)


def search_of(request: PrivacyRequest) -> MentionSearch | None:
    return MentionSearch.objects.filter(request=request, subject__erased_at=None).first()


def mentions_of(request: PrivacyRequest) -> QuerySet[Mention]:
    return Mention.objects.filter(request=request)


def undecided(request: PrivacyRequest) -> int:
    return mentions_of(request).filter(decision="").count()


def _is_held_up(request: PrivacyRequest) -> bool:
    return request.status == Status.WAITING and request.has_started


def _known_otherwise(actor: Actor, request: PrivacyRequest, held_outside: bool) -> Subject | None:
    """A stranger whom a store or a memory knows becomes a person here, as their package needs their key."""
    mentions = mentions_of(request)
    given = mentions.exclude(decision=Mention.Decision.LEAVE_OUT)
    if not request.stranger or not (held_outside or given.exists()):
        return None
    subject = ensure_subject(actor, request.stranger)
    matching.attach(request, subject)
    mentions.update(subject=subject)
    for search in MentionSearch.objects.filter(request=request):
        search.subject, search.names = subject, search.names
        search.save()
    return subject
