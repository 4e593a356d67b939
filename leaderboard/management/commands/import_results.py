from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from leaderboard.core.display import dollars, percent
from leaderboard.formats.import_options import STRIKE_CHOICES, ImportOptions
from leaderboard.importing.local_files import import_draft, import_results
from leaderboard.importing.previews import Report
from leaderboard.management.base import SiteCommand
from leaderboard.management.options import add_run_options, check_exists


class Command(SiteCommand):
    help = "Imports results and publishes them. All or nothing."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("path", type=Path, help="a folder, .zip, .tar.gz, eval.json, score.json or table")
        add_run_options(parser)
        parser.add_argument("--draft", action="store_true", help="store it for an admin to publish")
        parser.add_argument("--strikes", choices=STRIKE_CHOICES, help="what to do with an export's strikes")
        parser.add_argument("--dry-run", action="store_true", help="check and report, but store nothing")

    def before_setup(self, **options: Any) -> None:
        check_exists(Path(options["path"]))

    def handle(self, *args: Any, **options: Any) -> None:
        path, given, dry_run = Path(options["path"]), ImportOptions.of(options), options["dry_run"]
        if options["draft"]:
            upload, previews = import_draft(path, given, dry_run=dry_run, progress=self.progress)
            for preview in previews:
                if preview.report:
                    self._show(preview.report, "Would store a draft of" if dry_run else "A draft of")
                self.warn(preview.blockers + ([] if preview.report else preview.warnings))
            if upload and not dry_run:
                self.say(f"The draft is at {upload.get_absolute_url()}, where an admin can publish it.")
        else:
            for report in import_results(path, given, dry_run=dry_run, progress=self.progress):
                revision = " a new revision of" if report.before else ""
                self._show(report, ("Would publish" if dry_run else "Published") + revision)
        if dry_run:
            self.say("This was a dry run: nothing was stored.")

    def _show(self, report: Report, what: str) -> None:
        if report.changes_nothing:
            self.say(report.already_there)
            self.warn(report.warnings[1:])
            return
        run, figures = report.after.run, report.after.scored_run.figures
        lines = {
            "Rank": report.after.rank
            or ("none: partial, with under 90% of the tasks" if report.after.partial else "none"),
            "Resolved": percent(figures.resolved),
            "Almost": percent(figures.almost),
            "Pass rate": percent(figures.pass_rate),
            "Attempted": f"{figures.tasks_attempted} of {report.after.task_count} tasks"
            if run.revision.has_tasks
            else "unknown",
            "Cost": "unknown"
            if figures.cost_per_task is None
            else f"{dollars(figures.cost_per_task)} a task",
            "Evidence": run.evidence,
        }
        self.say(f"{what} {run.id}: {run.configuration}, on the board {run.board_id}.")
        self.say(*(f"  {name:<10} {value}" for name, value in lines.items()))
        self.warn(report.warnings)
