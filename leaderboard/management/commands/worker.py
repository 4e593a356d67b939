"""The `worker` command runs jobs from the queue."""

import warnings
from typing import Any

from django.core.management.base import CommandParser

from leaderboard.jobs.worker_row import WorkerRowWriter
from leaderboard.management.base import SiteCommand, whole_number
from leaderboard.models.jobs import QUEUES
from leaderboard.queries.service_checks import service_problems

# Jobs in the `imports` queue are short. So a worker that serves only that queue reserves this many jobs for
# each of its threads, which is Celery's default.
_IMPORTS_PREFETCH_MULTIPLIER = 4


class Command(SiteCommand):
    help = "Runs a Celery worker, for uploads, syncs and evaluations. `serve` starts its own."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--concurrency", type=whole_number, default=2, help="jobs at once (default: %(default)s)"
        )
        parser.add_argument("--queue", choices=QUEUES, help="take only these jobs (default: all)")

    def handle(self, *args: Any, **options: Any) -> None:
        # Celery is slow to load, so it is imported only here. Merely listing the commands loads this module.
        from celery.exceptions import SecurityWarning

        from leaderboard.jobs.worker import sweeping_in_background
        from leaderboard.project.celery import app

        self.warn(service_problems())
        # Celery warns against running as root because of pickled messages, but ours are JSON.
        warnings.simplefilter("ignore", SecurityWarning)
        queues = [options["queue"]] if options["queue"] else list(QUEUES)
        concurrency = max(options["concurrency"], 1)
        with sweeping_in_background(WorkerRowWriter(queues=queues, concurrency=concurrency)):
            app.start(_celery_arguments(queues, concurrency))


def _celery_arguments(queues: list[str], concurrency: int) -> list[str]:
    # Evaluations are long. A worker that takes them reserves only one job for each thread, so that waiting
    # jobs stay in the queue, where an idle worker can take them.
    prefetch_multiplier = _IMPORTS_PREFETCH_MULTIPLIER if queues == ["imports"] else 1
    return [
        "--quiet",
        "worker",
        # The pool uses threads because the sweep for abandoned jobs holds a database connection, which must
        # not be forked.
        "--pool=threads",
        "--without-gossip",
        "--without-mingle",
        "--without-heartbeat",
        f"--queues={','.join(queues)}",
        f"--prefetch-multiplier={prefetch_multiplier}",
        f"--concurrency={concurrency}",
    ]
