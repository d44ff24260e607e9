"""The command lines of the web server, the worker and the scheduler."""

from pathlib import Path

from memsteward.config import environment
from memsteward.operations.local.children import python_module
from memsteward.operations.local.supervisor import Service

CELERY = python_module("celery", "--app=memsteward.celery:app", "--quiet", "--no-color")


def web_command(bind: str, processes: int) -> list[str]:
    return python_module(
        "gunicorn",
        "--config=python:memsteward.operations.gunicorn_settings",
        f"--bind={bind}",
        f"--workers={processes}",
        "memsteward.wsgi:application",
    )


def worker_command(processes: int) -> list[str]:
    alone = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    return [*CELERY, "worker", f"--concurrency={processes}", *alone]


def beat_command(schedule: Path) -> list[str]:
    return [*CELERY, "beat", f"--schedule={schedule}"]


def web(*, processes: int, listener: int, lock: int) -> Service:
    return Service("web", web_command(f"fd://{listener}", processes), inherits=[listener, lock])


def worker(*, lock: int) -> Service:
    return Service("worker", worker_command(2), inherits=[lock])


def beat(*, lock: int) -> Service:
    return Service("beat", beat_command(environment.data_dir() / "beat-schedule"), inherits=[lock])
