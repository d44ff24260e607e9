from uuid import UUID

from rest_framework import serializers
from rest_framework.response import Response

from governance import jobs
from governance.models import Job
from governance.permissions import Permission
from memsteward.api.core.base import ApiView
from memsteward.api.core.endpoint import VERBATIM, Call, endpoint
from memsteward.web.filters import JobFilter
from workflows.dashboard.failures import diagnose


class JobSerializer(serializers.ModelSerializer[Job]):
    problem = serializers.SerializerMethodField(help_text="What `last_error` means")
    remedy = serializers.SerializerMethodField()

    class Meta:
        model = Job
        exclude = ["tenant", "claim"]

    def get_problem(self, job: Job) -> str | None:
        return str(diagnosis.problem) if (diagnosis := diagnose(job)) else None

    def get_remedy(self, job: Job) -> str | None:
        return str(diagnosis.remedy) if (diagnosis := diagnose(job)) else None


class Jobs(ApiView):
    @endpoint("List jobs", needs=[Permission.JOBS_READ], filters=JobFilter, lists=JobSerializer)
    def get(self, call: Call) -> Response:
        return call.query.page(jobs.visible_jobs(self.actor))


class OneJob(ApiView):
    @endpoint("Read a job", needs=[Permission.JOBS_READ], replies={200: JobSerializer})
    def get(self, call: Call, id: UUID) -> Response:
        return Response(JobSerializer(jobs.access_job(self.actor, id)).data)


class Retry(ApiView):
    @endpoint(
        "Retry a failed job", needs=[Permission.JOBS_RETRY], replies={200: JobSerializer}, retry=VERBATIM
    )
    def post(self, call: Call, id: UUID) -> Response:
        """It runs at once. If another job is doing the same work just now, the reply is that one."""
        return Response(JobSerializer(jobs.retry_job(self.actor, id)).data)
