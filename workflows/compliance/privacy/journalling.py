"""Keeps the register across a restore: each request with its deadline, its history and what was decided."""

from collections.abc import Iterable
from uuid import UUID

from governance import jobs
from governance.actors import SystemActor
from governance.journal.records import Record, register
from governance.models import Job, Subject
from workflows.compliance.privacy.gathering import gather
from workflows.compliance.privacy.packages import storage
from workflows.compliance.requests.access import subject_of
from workflows.compliance.requests.lifecycle import Kind, Status
from workflows.compliance.stores import asking
from workflows.models.erasure import Erasure, Ruling
from workflows.models.letters import Letter
from workflows.models.packages import Mention, MentionSearch, Package
from workflows.models.privacy import Candidate, DeskSettings, PrivacyRequest, RequestStep, Statement


@register
class DeskRecord(Record[DeskSettings]):
    model = DeskSettings


@register
class RequestRecord(Record[PrivacyRequest]):
    model = PrivacyRequest
    parts = {
        RequestStep: "request",
        Statement: "step__request",
        Candidate: "request",
        Letter: "request",
        Ruling: "request",
        MentionSearch: "request",
        Mention: "request",
        Package: "request",
    }

    def people(self, row: PrivacyRequest) -> Iterable[UUID | None]:
        return [row.subject_id]

    def prepare(self, row: PrivacyRequest) -> bool:
        if row.is_erasure and row.has_started:
            # The erasure has entries of its own. Whatever they have left to its job is not done yet.
            unfinished = Erasure.objects.filter(id=row.id).exclude(step=Erasure.Step.DONE).first()
            if unfinished:
                row.status, row.closed_at = unfinished.request.status, unfinished.request.closed_at
        elif row.is_open and row.subject_id and not subject_of(row):
            # Someone whom one restore lost, and who was then met again, has another id in a newer backup.
            same = Subject.objects.filter(lookup=row.lookup, erased_at=None, created_at__lt=row.created_at)
            row.subject_id = same.values_list("id", flat=True).first() or row.subject_id
        return True

    def finish(self, row: PrivacyRequest) -> None:
        for package in Package.objects.filter(request=row).defer("outside"):
            storage.empty(package)  # the next download fills it from what is held then
        if row.is_open:
            row.steps.filter(kind=Kind.COMPLETED).delete()
        if row.is_open and row.has_started and row.type in Package.Kind.values:
            _go_on_gathering(row)


def _go_on_gathering(request: PrivacyRequest) -> None:
    system = SystemActor(tenant_id=request.tenant_id)
    if request.type == PrivacyRequest.Type.ACCESS:
        asking.send(system, request)
    waits_for_staff = request.status == Status.WAITING and Mention.objects.filter(request=request).exists()
    has_job = Job.objects.filter(Job.UNFINISHED, kind=gather.name, target_id=request.id).exists()
    if not (waits_for_staff or has_job):
        jobs.enqueue(system, gather, request.id)
