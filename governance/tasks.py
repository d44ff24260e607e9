from uuid import UUID

from celery import shared_task

from governance import jobs


@shared_task
def run_job(job_id: str) -> None:
    jobs.run(UUID(job_id))
