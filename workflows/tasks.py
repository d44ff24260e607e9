from celery import current_app, shared_task
from django.conf import settings

from governance import heartbeats
from workflows import periodic, replay


@shared_task
def sweep() -> None:
    """Finish whatever a crash has left undone."""
    heartbeats.note(heartbeats.Part.WORKER)
    replay.replay()


@shared_task
def tidy() -> None:
    periodic.tidy_next()


# A message that no worker has taken within a minute is dropped, since newer ones follow it.
current_app.add_periodic_task(settings.SWEEP_SECONDS, sweep.s(), name="sweep", expires=60)
current_app.add_periodic_task(settings.SWEEP_SECONDS, tidy.s(), name="tidy", expires=60)
