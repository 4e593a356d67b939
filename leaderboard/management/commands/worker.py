import warnings
from typing import Any

from django.core.management.base import CommandParser

from leaderboard.jobs.presence import Presence
from leaderboard.management.base import SiteCommand, whole_number
from leaderboard.models.jobs import QUEUES
from leaderboard.queries.probes import service_problems


class Command(SiteCommand):
    help = "Runs a Celery worker, for uploads, syncs and evaluations. `serve` starts its own."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--concurrency", type=whole_number, default=2, help="jobs at once (default: %(default)s)"
        )
        parser.add_argument("--queue", choices=QUEUES, help="take only these jobs (default: all)")

    def handle(self, *args: Any, **options: Any) -> None:
        from celery.exceptions import SecurityWarning

        from leaderboard.jobs.worker import tending
        from leaderboard.project.celery import app

        self.warn(service_problems())
        # About pickled messages under root. Ours are JSON.
        warnings.simplefilter("ignore", SecurityWarning)
        # Threads, because the sweep holds a database connection, which must not be forked.
        flags = "--quiet worker --pool=threads --without-gossip --without-mingle --without-heartbeat"
        queues = [options["queue"]] if options["queue"] else list(QUEUES)
        # A long job that one busy worker holds in reserve is one that an idle worker cannot start.
        prefetch = 4 if options["queue"] == "imports" else 1
        flags += f" --queues={','.join(queues)} --prefetch-multiplier={prefetch}"
        concurrency = max(options["concurrency"], 1)
        with tending(Presence(queues, concurrency)):
            app.start([*flags.split(), f"--concurrency={concurrency}"])
