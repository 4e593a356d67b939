"""The `import_results` command imports a file or folder of results, and publishes it or stores a draft."""

from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from leaderboard.core.display import dollars, percent, plural
from leaderboard.core.figures import MIN_PERCENT_ATTEMPTED_TO_RANK
from leaderboard.formats.import_options import STRIKE_CHOICES, ImportOptions
from leaderboard.importing.local_files import import_as_draft, import_results
from leaderboard.importing.planning import ImportPlan
from leaderboard.management.base import SiteCommand
from leaderboard.management.options import add_run_options, check_path_exists


class Command(SiteCommand):
    help = "Imports results and publishes them. If any run in them is refused, none is imported."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("path", type=Path, help="a folder, .zip, .tar.gz, eval.json, score.json or table")
        add_run_options(parser)
        parser.add_argument("--draft", action="store_true", help="store a draft for an admin to publish")
        parser.add_argument(
            "--strikes",
            choices=STRIKE_CHOICES,
            help="whether to strike, for all runs, the tests that the results' corrections.json lists",
        )
        parser.add_argument("--dry-run", action="store_true", help="check and report, but store nothing")

    def before_setup(self, **options: Any) -> None:
        check_path_exists(Path(options["path"]))

    def handle(self, *args: Any, **options: Any) -> None:
        path = Path(options["path"])
        import_options = ImportOptions.from_values(options)
        dry_run = options["dry_run"]
        if options["draft"]:
            self._store_draft(path, import_options, dry_run)
        else:
            self._publish(path, import_options, dry_run)
        if dry_run:
            self.say("This was a dry run: nothing was stored.")

    def _publish(self, path: Path, options: ImportOptions, dry_run: bool) -> None:
        imported_runs = import_results(path, options, dry_run=dry_run, progress=self.progress)
        repaired_count = imported_runs[0].repaired_count
        if repaired_count:
            self.say(f"Repaired {plural(repaired_count, 'stored file')}.")
        for imported_run in imported_runs:
            plan = imported_run.plan
            opening_words = "Would publish" if dry_run else "Published"
            if plan.placement.existing_run:
                opening_words += " a new revision of"
            self._report(opening_words, plan, imported_run.rank)

    def _store_draft(self, path: Path, options: ImportOptions, dry_run: bool) -> None:
        upload, previews = import_as_draft(path, options, dry_run=dry_run, progress=self.progress)
        for preview in previews:
            problems = preview.blockers
            if preview.plan:
                self._report(
                    "Would store a draft of" if dry_run else "A draft of", preview.plan, preview.rank
                )
            else:
                problems = problems + preview.warnings
            self.warn(map(str, problems))
        if upload and not dry_run:
            self.say(f"The draft is at {upload.get_absolute_url()}, where an admin can publish it.")

    def _report(self, opening_words: str, plan: ImportPlan, rank: int | None) -> None:
        """Prints a run's figures and warnings, under a line that starts with `opening_words`.

        If the import would not change the run, the reason is printed in place of that line and the figures.
        """
        warnings = [str(warning) for warning in plan.warnings if warning != plan.no_change_notice]
        if plan.no_change_notice:
            self.say(str(plan.no_change_notice))
            self.warn(warnings)
            return
        run = plan.run
        self.say(f"{opening_words} {run.id}: {run.configuration}, on the board {run.board_id}.")
        for label, value in _figure_text_by_label(plan, rank).items():
            self.say(f"  {label:<10} {value}")
        self.warn(warnings)


def _figure_text_by_label(plan: ImportPlan, rank: int | None) -> dict[str, str]:
    figures = plan.figures
    shown_rank = str(rank or "none")
    if plan.is_partial:
        shown_rank = f"none: partial, with under {MIN_PERCENT_ATTEMPTED_TO_RANK}% of the tasks"
    attempted = "unknown"
    if figures.tasks_attempted is not None:
        attempted = f"{figures.tasks_attempted} of {len(plan.placement.board_tasks)} tasks"
    cost = "unknown"
    if figures.cost_per_task is not None:
        cost = f"{dollars(figures.cost_per_task)} a task"
    return {
        "Rank": shown_rank,
        "Resolved": percent(figures.resolved),
        "Almost": percent(figures.almost),
        "Pass rate": percent(figures.pass_rate),
        "Attempted": attempted,
        "Cost": cost,
        "Evidence": plan.run.evidence,
    }
