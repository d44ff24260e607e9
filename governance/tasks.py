from celery import shared_task

from governance.workers import dispatcher


@shared_task
def run_job(job_id: str) -> None:
    """The job starts now if it is next. The id is for whoever reads the queue or the log."""
    dispatcher.wake()
