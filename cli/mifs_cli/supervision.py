"""The worker of `mifs serve`: a child process that restarts, and that never outlives its parent."""

import logging
import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Event, Thread

_COMMAND = [sys.executable, "-P", "-m", "mifs_cli", "worker", "--until-stdin-closes"]
_GRACE_SECONDS = 15

log = logging.getLogger(__name__)


@contextmanager
def supervised_worker() -> Iterator[None]:
    stop = Event()
    supervisor = Thread(target=_keep_running, args=[stop], name="supervisor", daemon=True)
    supervisor.start()
    try:
        yield
    finally:
        stop.set()
        supervisor.join()


def stop_with_parent() -> None:
    """In the worker: its standard input closes when the parent ends, even by kill -9."""

    def watch() -> None:
        while os.read(0, 1):
            pass
        os.kill(os.getpid(), signal.SIGTERM)

    Thread(target=watch, name="parent watch", daemon=True).start()


def _keep_running(stop: Event) -> None:
    while not stop.is_set():
        # In its own session, so that Ctrl-C reaches only the parent, which stops it in order.
        with subprocess.Popen(_COMMAND, stdin=subprocess.PIPE, start_new_session=True) as worker:
            while worker.poll() is None and not stop.wait(0.2):
                pass
            _end(worker)
        if not stop.wait(1):
            log.warning("The worker ended with code %d. Starting another.", worker.returncode)


def _end(worker: subprocess.Popen[bytes]) -> None:
    worker.terminate()
    with suppress(subprocess.TimeoutExpired):
        worker.wait(_GRACE_SECONDS)
    if hasattr(os, "killpg"):
        with suppress(ProcessLookupError):
            os.killpg(worker.pid, signal.SIGKILL)  # Also the children of a worker that died.
