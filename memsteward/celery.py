import os

from celery import Celery
from celery.signals import beat_init, setup_logging, worker_init, worker_process_init, worker_process_shutdown
from kombu.entity import Queue

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "memsteward.settings")

QUEUE = "memsteward"

app = Celery("memsteward")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.conf.update(
    task_default_queue=QUEUE,
    task_queues=[Queue(QUEUE, no_declare=True)],  # on Postgres, `migrate` makes it
    task_ignore_result=True,
    worker_enable_remote_control=False,
    # No task takes long. With a limit, each acknowledgement that is lost in an outage would use up a place.
    worker_prefetch_multiplier=0,
    broker_connection_max_retries=None,
)
app.set_default()
app.autodiscover_tasks(["governance", "workflows"])


@setup_logging.connect
def _keep_djangos_logging(**kwargs: object) -> None:
    """Connecting anything here stops Celery from replacing the formatter that keeps content out of logs."""


@beat_init.connect
def _start_sealing(**kwargs: object) -> None:
    from workflows import periodic  # models can be imported only once Django is set up

    periodic.start_sealing()


@worker_init.connect
def _replay_before_any_job(**kwargs: object) -> None:
    """On a restored database, a job could otherwise remove what a later hold keeps."""
    from django.db import connections

    from workflows import replay, rounds

    replay.replay()
    rounds.begin_anew()
    connections.close_all()


@worker_process_init.connect
def _start_on_jobs(**kwargs: object) -> None:
    from governance.workers import dispatcher

    dispatcher.wake()


@worker_process_shutdown.connect
def _finish_turns(**kwargs: object) -> None:
    from governance.workers import dispatcher

    dispatcher.stop()
