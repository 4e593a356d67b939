"""The `verify` command re-runs a published run's solutions, to check its claims."""

from typing import Any

from django.core.management.base import CommandParser

from leaderboard.core.display import plural, task_percent
from leaderboard.core.errors import LeaderboardError
from leaderboard.management.base import whole_number
from leaderboard.models import Run
from leaderboard.queries.lookups import UNRESTRICTED_VIEWER, find_run_by_any_id
from scoring.actions import starting
from scoring.management.base import EvaluatingCommand
from scoring.queries.advice import advice_on_tasks
from scoring.queries.verification import verification_of


class Command(EvaluatingCommand):
    help = "Evaluates a published run's solutions again, and compares the results with its claims."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("run", metavar="RUN_ID")
        parser.add_argument(
            "--sample", type=whole_number, metavar="N", help="re-run only N tasks, picked at random"
        )
        parser.add_argument(
            "--seed",
            type=whole_number,
            default=0,
            help="with --sample: the same seed picks the same tasks (default: %(default)s)",
        )
        super().add_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        run = find_run_by_any_id(UNRESTRICTED_VIEWER, options["run"])
        self.require_engine()
        evaluation = starting.verify_run(
            run,
            user=None,
            sample=options["sample"],
            seed=options["seed"],
            network=options["network"],
            replay=not options["no_replay"],
        )
        status = self.run_jobs(evaluation.pk)
        if not status.tasks:
            raise LeaderboardError(f"It was cancelled. You can retry it at {evaluation.get_absolute_url()}")
        self._print_verification(run)
        if status.tasks_without_verdict:
            task_count = plural(len(status.tasks_without_verdict), "task")
            advice = " ".join(advice_on_tasks(status))
            page = evaluation.get_absolute_url()
            raise LeaderboardError(f"No verdict on {task_count}. {advice} Do that at {page}")

    def _print_verification(self, run: Run) -> None:
        verification = verification_of(run.revision, with_replays=True)
        for mismatch in verification.mismatches:
            if mismatch.rejection_reason:
                self.say(f"Mismatch on {mismatch.task.id}: its solution was rejected on review.")
                continue
            claimed = task_percent(mismatch.comparison.claimed)
            reproduced = task_percent(mismatch.comparison.reproduced)
            self.say(f"Mismatch on {mismatch.task.id}: claimed {claimed}, reproduced {reproduced}.")
        self.say(*verification.harness_differences, verification.replay_count_sentence)
        if verification.reproduced:
            self.say(f"{verification.summary}. The run is reproduced.")
        else:
            self.say(f"{verification.summary}.")
        self.say(f"The report is at {run.get_absolute_url()}verification/")
