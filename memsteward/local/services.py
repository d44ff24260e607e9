"""The command lines of the web server, the worker and the scheduler."""

from memsteward import environment
from memsteward.local.children import python_module
from memsteward.local.supervisor import Service

CELERY = python_module("celery", "--app=memsteward.celery:app", "--quiet", "--no-color")


def web(*, processes: int, listener: int, lock: int) -> Service:
    command = python_module(
        "gunicorn",
        "--config=python:memsteward.local.gunicorn_settings",
        f"--bind=fd://{listener}",
        f"--workers={processes}",
        "memsteward.wsgi:application",
    )
    return Service("web", command, inherits=[listener, lock])


def worker(*, lock: int) -> Service:
    options = ["--concurrency=2", "--without-gossip", "--without-mingle", "--without-heartbeat"]
    return Service("worker", [*CELERY, "worker", *options], inherits=[lock])


def beat(*, lock: int) -> Service:
    schedule = environment.data_dir() / "beat-schedule"
    return Service("beat", [*CELERY, "beat", f"--schedule={schedule}"], inherits=[lock])
