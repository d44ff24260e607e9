from celery import Task, current_app, shared_task
from django.conf import settings

from governance import heartbeats, jobs
from workflows import periodic, replay


@shared_task(bind=True, replayed_through=0)
def sweep(self: Task) -> None:
    """Finish whatever a crash or a lost message left undone. A new worker reads the whole journal once."""
    heartbeats.note(heartbeats.Part.WORKER)
    jobs.send_due_jobs()
    self.replayed_through = replay.replay(after=self.replayed_through)


@shared_task
def tidy() -> None:
    periodic.tidy()


# A message that no worker has taken within a minute is dropped, since newer ones follow it.
current_app.add_periodic_task(settings.SWEEP_SECONDS, sweep.s(), name="sweep", expires=60)
current_app.add_periodic_task(settings.SWEEP_SECONDS, tidy.s(), name="tidy", expires=60)
