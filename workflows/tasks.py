from celery import Task, shared_task

from governance import jobs
from workflows import periodic, replay


@shared_task(bind=True, replayed_through=0)
def sweep(self: Task) -> None:
    """Finish whatever a crash or a lost message left undone. A new worker reads the whole journal once."""
    jobs.send_due_jobs()
    self.replayed_through = replay.replay(after=self.replayed_through)


@shared_task
def tidy() -> None:
    periodic.tidy()
