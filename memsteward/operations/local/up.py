"""`memsteward up`: everything on one machine, until a signal stops it."""

import http.client
import os
import subprocess
import sys
import time
from contextlib import ExitStack, closing

from governance import disk
from memsteward.config import environment
from memsteward.config.environment import SetupError
from memsteward.operations import failures
from memsteward.operations.backups import schedule, tending
from memsteward.operations.local import (
    claims,
    commands,
    data_folder,
    installation,
    logs,
    preparation,
    progress,
    services,
    waiting,
)
from memsteward.operations.local.children import Child, python_module
from memsteward.operations.local.supervisor import Supervisor

READY_SECONDS = 120
TEND_SECONDS = 0.5


def run(*, port: int, demo: bool, worker: bool) -> None:
    web_processes = environment.number("MEMSTEWARD_WEB_PROCESSES", 2)
    with ExitStack() as stack:
        lock = stack.enter_context(claims.folder(data_folder.prepare()))
        claims.check_port(port)
        _check_room()
        url = environment.text(installation.URL_VARIABLE, f"http://{claims.HOST}:{port}")
        data_folder.remember_url(url)
        os.environ["DJANGO_SETTINGS_MODULE"] = commands.SETTINGS
        progress.say(f"Data folder: {environment.data_dir()}")
        opened = stack.enter_context(installation.opened())
        welcome = _prepare(demo=demo, lock=lock)

        listener = stack.enter_context(claims.port(port))
        wanted = [services.web(processes=web_processes, listener=listener.fileno(), lock=lock)]
        if worker:
            wanted += [services.worker(lock=lock), services.beat(lock=lock)]
        supervisor = Supervisor(wanted)

        def tend() -> None:
            if opened.private_database:
                opened.private_database.revive()
            supervisor.tend()

        def is_ready() -> bool:
            tend()
            return _answers(port)

        with progress.step("Starting the site and its workers" if worker else "Starting the site"):
            stack.enter_context(supervisor.running())
            if not waiting.until(is_ready, seconds=READY_SECONDS):
                raise SetupError(f"The site did not become ready. {logs.pointer('web')}")
        stack.enter_context(schedule.Schedule(lock).running())
        stack.callback(progress.say, "Stopping...")
        # In one write, and only now: whoever sees a link sees them all, and can use them.
        sys.stdout.write(
            f"{welcome}\n{schedule.announcement()}\n\nMemsteward is running at {url} (Ctrl-C stops it)\n"
        )
        sys.stdout.flush()
        while True:
            time.sleep(TEND_SECONDS)
            tend()


def _check_room() -> None:
    if disk.room(environment.data_dir()).is_full:
        tending.tend()  # expired backups may be what fills it
    if disk.room(environment.data_dir()).is_full:
        raise SetupError(failures.disk_is_full())


def _prepare(*, demo: bool, lock: int) -> str:
    command = python_module(preparation.__name__, *(["--demo"] if demo else []))
    child = Child(command, stdout=subprocess.PIPE, inherits=[lock])
    try:
        output = child.output().decode().rstrip()
    finally:
        status = child.stop()
    if status == preparation.EXPLAINED_FAILURE:
        raise SetupError(output)
    if status:
        raise SetupError(f"Memsteward did not start: preparing the database ended with status {status}.")
    return output


def _answers(port: int) -> bool:
    try:
        with closing(http.client.HTTPConnection(claims.HOST, port, timeout=2)) as connection:
            connection.request("GET", "/readyz")
            return connection.getresponse().status == http.HTTPStatus.OK
    except (OSError, http.client.HTTPException):
        return False
