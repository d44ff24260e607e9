"""The job behind an access or portability request."""

from datetime import timedelta
from uuid import UUID

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from governance import jobs
from governance.acting import action
from governance.actors import Actor, SystemActor
from governance.errors import Conflict
from governance.models import Job, Subject
from governance.models.base import found
from governance.permissions import Permission
from governance.subjects import ensure_subject
from workflows.connections import errands
from workflows.models.packages import Mention, MentionSearch
from workflows.models.privacy import PrivacyRequest
from workflows.privacy import answers, lifecycle, searching
from workflows.privacy.access import locked, locked_request, subject_of
from workflows.privacy.lifecycle import Status
from workflows.privacy.packages import storage
from workflows.privacy.packages.sections import plain

_PATIENCE = timedelta(minutes=10)  # an errand that settles wakes the job sooner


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
    if undecided(request):
        lifecycle.wait(actor, request)
        return jobs.Progress("searched")
    if not errands.settled(request):
        lifecycle.wait(actor, request)
        return jobs.Progress("other stores", remaining=1, wait=_PATIENCE)
    outside = [plain(each) for each in errands.copies(request)]
    if subject := subject_of(request) or _known_elsewhere(actor, request, bool(outside)):
        storage.make_for_request(request, subject, outside)
        lifecycle.complete(actor, request)
    else:
        answers.nothing_held(actor, request)
    return jobs.Progress("packing")


@action(Permission.REQUESTS_WRITE)
def release(actor: Actor, request_id: UUID) -> PrivacyRequest:
    """Have the package made, now that every mention is decided. Until this, decisions can be changed."""
    request = locked_request(actor, request_id)
    if request.type != PrivacyRequest.Type.ACCESS or request.status != Status.WAITING:
        raise Conflict(_("Only an access request that waits can be released."), code="not_waiting")
    if count := undecided(request):
        raise Conflict(_("Decide every mention first. Undecided: %d.") % count, code="mentions_undecided")
    lifecycle.start(actor, request)
    jobs.enqueue(actor, gather, request.id)
    return request


def undecided(request: PrivacyRequest) -> int:
    return Mention.objects.filter(request=request, decision="").count()


def _known_elsewhere(actor: Actor, request: PrivacyRequest, found_any: bool) -> Subject | None:
    """A stranger whom another store knows becomes a person here, since their package needs their key."""
    if not (found_any and request.stranger):
        return None
    subject = ensure_subject(actor, request.stranger)
    request.subject_id = subject.id
    return subject
