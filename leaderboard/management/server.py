"""Runs the web server and the workers as child processes, and stops them cleanly."""

import logging
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from typing import TypeAlias

from leaderboard.core.errors import LeaderboardError
from leaderboard.management.address import Address
from leaderboard.project.parent import EXIT_WAIT_SECONDS, PARENT_VARIABLE

logger = logging.getLogger(__name__)

_Process: TypeAlias = "subprocess.Popen[bytes]"

# Each queue has a worker of its own, so that an evaluation never holds up an upload.
_WORKER_FLAGS_BY_QUEUE = {"imports": [], "evaluations": ["--concurrency=1"]}
# By default, the C library gives each thread a heap of its own, and that heap stays as big as the thread's
# largest HTTP response needed. This variable saves memory by making the web server's threads share one heap.
_WEB_VARIABLES = {"MALLOC_ARENA_MAX": "1"}
# While the web server starts, it is asked this often whether it is ready.
_STARTUP_POLL_SECONDS = 0.05
# Once the site is running, the child processes are checked this often for one that has exited.
_POLL_SECONDS = 0.5
# Ctrl-C also reaches the web server, which may exit first. This process waits this long for its own signal
# before it reports that exit as a crash.
_SIGNAL_WAIT_SECONDS = 0.2
_WORKER_RESTART_DELAY_SECONDS = 2


def web_command(
    address: Address, processes: int = 1, application: str = "leaderboard.project.wsgi.application"
) -> list[str]:
    """Returns the command line that serves the WSGI application."""
    arguments = [application, address.host, str(address.port), str(processes)]
    return [*_python_command("leaderboard.project.web_server"), *arguments]


def supervise(
    address: Address,
    *,
    web_processes: int,
    with_workers: bool,
    environment: dict[str, str],
    on_ready: Callable[[], None],
) -> None:
    """Runs the site until Ctrl-C or SIGTERM, and calls `on_ready` once it answers.

    A worker that dies is started again. If the web server dies, the workers are stopped and this raises.
    """
    stop = _event_set_by_stop_signals()
    environment = environment | {PARENT_VARIABLE: str(os.getpid())}
    web_server = subprocess.Popen(web_command(address, web_processes), env=_WEB_VARIABLES | environment)
    workers: dict[str, _Process] = {}
    try:
        if _wait_until_ready(web_server, address, stop):
            if with_workers:
                for queue in _WORKER_FLAGS_BY_QUEUE:
                    workers[queue] = _start_worker(queue, environment)
            on_ready()
        while not stop.wait(_POLL_SECONDS):
            if _has_exited(web_server) and not stop.wait(_SIGNAL_WAIT_SECONDS):
                raise LeaderboardError(f"The web server stopped, with the exit code {web_server.returncode}.")
            for queue, worker in workers.items():
                if _has_exited(worker) and not stop.wait(_WORKER_RESTART_DELAY_SECONDS):
                    logger.error(
                        "A worker stopped, with the exit code %s. Starting another.", worker.returncode
                    )
                    workers[queue] = _start_worker(queue, environment)
    finally:
        _stop_processes([web_server, *workers.values()])


def _event_set_by_stop_signals() -> threading.Event:
    stop = threading.Event()
    stop_signals = [signal.SIGINT, signal.SIGTERM]
    # nohup sets SIGHUP to be ignored, and a handler here would undo that.
    if signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:
        stop_signals.append(signal.SIGHUP)
    for stop_signal in stop_signals:
        signal.signal(stop_signal, lambda signal_number, frame: stop.set())
    return stop


def _wait_until_ready(web_server: _Process, address: Address, stop: threading.Event) -> bool:
    """Returns True once the web server answers, or False if it exits or a signal comes first."""
    while not _has_exited(web_server) and not address.passes_health_check():
        if stop.wait(_STARTUP_POLL_SECONDS):
            break
    return not _has_exited(web_server) and not stop.is_set()


def _start_worker(queue: str, environment: dict[str, str]) -> _Process:
    command = [*_python_command("leaderboard"), "worker", f"--queue={queue}", *_WORKER_FLAGS_BY_QUEUE[queue]]
    # The worker inherits the blocked SIGINT, so it ignores Ctrl-C and stops cleanly on SIGTERM.
    previous_mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        return subprocess.Popen(command, env=environment)
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, previous_mask)


def _python_command(module: str) -> list[str]:
    # -P keeps the current folder off the import path, so that no file there can stand in for a module.
    return [sys.executable, "-P", "-m", module]


def _has_exited(process: _Process) -> bool:
    return process.poll() is not None


def _stop_processes(processes: list[_Process]) -> None:
    for process in processes:
        process.terminate()
    deadline = time.monotonic() + EXIT_WAIT_SECONDS
    for process in processes:
        try:
            process.wait(timeout=max(deadline - time.monotonic(), 0))
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()
