"""The `evaluate` command builds and tests solutions, and makes a draft of the results."""

from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from leaderboard.actions.transactions import write_transaction
from leaderboard.core.display import percent
from leaderboard.core.errors import LeaderboardError
from leaderboard.formats.import_options import ImportOptions
from leaderboard.importing import uploads
from leaderboard.maintenance.file_errors import reporting_file_errors
from leaderboard.management.options import add_run_options, check_path_exists
from leaderboard.models import Upload
from leaderboard.project.scratch import scratch_folder
from scoring.actions import example, starting
from scoring.management.base import EvaluatingCommand
from scoring.queries.advice import advice_on_tasks
from scoring.queries.eval_files import eval_files
from scoring.queries.status import EvaluationStatus


class Command(EvaluatingCommand):
    help = "Builds and tests solutions in containers, and stores the results as a draft."

    def add_arguments(self, parser: CommandParser) -> None:
        path_or_example = parser.add_mutually_exclusive_group(required=True)
        path_or_example.add_argument(
            "path",
            nargs="?",
            type=Path,
            help="a folder or an archive that holds <task>/submission.tar.gz for each task",
        )
        path_or_example.add_argument(
            "--example",
            action="store_true",
            help="evaluate and publish the example solutions that come with the site",
        )
        super().add_arguments(parser)
        add_run_options(parser)
        parser.add_argument(
            "--publish", action="store_true", help="publish the draft, if nothing stands in the way"
        )
        parser.add_argument(
            "-o", "--output", type=Path, metavar="FOLDER", help="a new folder for the eval.json files"
        )

    def before_setup(self, **options: Any) -> None:
        if options["path"]:
            check_path_exists(Path(options["path"]))
        output_folder = options["output"]
        if output_folder and not _is_missing_or_empty(output_folder):
            raise LeaderboardError(f"{output_folder} already exists. Name a new folder with --output.")

    def handle(self, *args: Any, **options: Any) -> None:
        self.require_engine()
        replay = not options["no_replay"]
        if options["example"]:
            self._evaluate_example(network=options["network"], replay=replay, output_folder=options["output"])
        else:
            self._evaluate_run(
                Path(options["path"]),
                ImportOptions.from_values(options),
                network=options["network"],
                replay=replay,
                publish=options["publish"],
                output_folder=options["output"],
            )

    def _evaluate_example(self, *, network: bool, replay: bool, output_folder: Path | None) -> None:
        example.load_example(self.progress)
        with scratch_folder() as scratch:
            for run_name in example.RUNS:
                self._evaluate_run(
                    example.write_run(run_name, scratch),
                    ImportOptions(board=example.BOARD, replace=True),
                    network=network,
                    replay=replay,
                    publish=True,
                    output_folder=output_folder / run_name if output_folder else None,
                )
        self.say(f"The board is at /boards/{example.BOARD}/")

    def _evaluate_run(
        self,
        path: Path,
        options: ImportOptions,
        *,
        network: bool,
        replay: bool,
        publish: bool,
        output_folder: Path | None,
    ) -> None:
        evaluation = starting.evaluate_path(
            path, options, network=network, progress=self.progress, replay=replay
        )
        status = self.run_jobs(evaluation.pk)
        if output_folder:
            _write_eval_files(status, output_folder)
        upload = status.evaluation.upload
        if upload is None:
            raise _no_draft_error(status)
        self._preview_or_publish(upload, publish=publish)

    def _preview_or_publish(self, upload: Upload, *, publish: bool) -> None:
        """Prints the draft's figures and whatever blocks it. With `publish`, it publishes the draft too."""
        with write_transaction():
            part = upload.parts.get()
            [preview] = uploads.preview_parts([part])
            if publish and preview.plan and not preview.blockers:
                uploads.publish_planned([part], [preview.plan])
        if preview.plan:
            figures = preview.plan.figures
            self.say(
                f"Resolved {percent(figures.resolved)}, Almost {percent(figures.almost)}, "
                f"pass rate {percent(figures.pass_rate)}."
            )
        self.warn([str(blocker) for blocker in preview.blockers])
        if not publish:
            self.say(f"The draft is at {upload.get_absolute_url()}, where an admin can publish it.")
        elif preview.blockers:
            raise LeaderboardError(f"It could not be published. The draft is at {upload.get_absolute_url()}")
        else:
            self.say(f"Published {preview.run_id}.")


def _no_draft_error(status: EvaluationStatus) -> LeaderboardError:
    page = status.evaluation.get_absolute_url()
    if not status.tasks_without_verdict:
        last_line = f"You can make it at {page}"
    elif status.can_make_draft:
        last_line = f"Do that, or make the draft anyway, at {page}"
    else:
        last_line = f"Do that at {page}"
    return LeaderboardError(" ".join(["There is no draft yet.", *advice_on_tasks(status), last_line]))


def _is_missing_or_empty(folder: Path) -> bool:
    if not folder.exists():
        return True
    return folder.is_dir() and not any(folder.iterdir())


def _write_eval_files(status: EvaluationStatus, folder: Path) -> None:
    try:
        with reporting_file_errors(f"{folder} could not be written"):
            for relative_path, chunks in eval_files(status):
                target = folder / relative_path
                target.parent.mkdir(parents=True, exist_ok=True)
                with target.open("wb") as file:
                    file.writelines(chunks)
    except LeaderboardError as error:
        # The results may have taken hours, so the admin is told that they are not lost.
        results_url = status.evaluation.get_absolute_url()
        raise LeaderboardError(f"{error} The results are at {results_url}", code=error.code) from None
