from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from leaderboard.actions.transactions import write_transaction
from leaderboard.core.display import percent, plural
from leaderboard.core.errors import LeaderboardError
from leaderboard.formats.import_options import ImportOptions
from leaderboard.importing import uploads
from leaderboard.management.options import add_run_options, check_exists
from leaderboard.project.scratch import scratch_folder
from scoring.actions import example, planning
from scoring.management.base import EvaluatingCommand
from scoring.queries.files import eval_files
from scoring.queries.progress import Status


class Command(EvaluatingCommand):
    help = "Builds and tests solutions in containers, and stores the results as a draft."

    def add_arguments(self, parser: CommandParser) -> None:
        what = parser.add_mutually_exclusive_group(required=True)
        what.add_argument(
            "path", nargs="?", type=Path, help="a folder or an archive of <task>/submission.tar.gz"
        )
        what.add_argument("--example", action="store_true", help="evaluate and publish the example pack")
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
            check_exists(Path(options["path"]))
        if (
            (output := options["output"])
            and output.exists()
            and (not output.is_dir() or any(output.iterdir()))
        ):
            raise LeaderboardError(f"{output} already exists. Name a new folder with --output.")

    def handle(self, *args: Any, **options: Any) -> None:
        self.need_engine()
        network, output = options["network"], options["output"]
        if not options["example"]:
            self._evaluate(
                Path(options["path"]), ImportOptions.of(options), network, options["publish"], output
            )
            return
        example.load_example(self.progress)
        with scratch_folder() as scratch:
            for name in example.RUNS:
                given = ImportOptions(board=example.BOARD, replace=True)
                self._evaluate(
                    example.write_run(name, scratch), given, network, True, output and output / name
                )
        self.say(f"The board is at /boards/{example.BOARD}/")

    def _evaluate(
        self, path: Path, options: ImportOptions, network: bool, publish: bool, output: Path | None
    ) -> None:
        evaluation = planning.evaluate_path(path, options, network, self.progress)
        status = self.work_through(evaluation.pk)
        if output:
            _write(status, output)
        if (upload := status.evaluation.upload) is None:
            raise LeaderboardError(
                f"There is no draft yet: {plural(len(status.unsettled), 'task')} without a verdict. "
                f"Retry, review or override at {evaluation.get_absolute_url()}"
            )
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
        self.warn(map(str, preview.blockers))
        if publish and not preview.blockers:
            self.say(f"Published {preview.run_id}.")
        elif publish:
            raise LeaderboardError(f"It could not be published. The draft is at {upload.get_absolute_url()}")
        else:
            self.say(f"The draft is at {upload.get_absolute_url()}, where an admin can publish it.")


def _write(status: Status, folder: Path) -> None:
    try:
        for name, chunks in eval_files(status):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            with (folder / name).open("wb") as file:
                file.writelines(chunks)
    except OSError as error:
        page = status.evaluation.get_absolute_url()
        raise LeaderboardError(
            f"{folder} could not be written: {error.strerror}. The results are at {page}"
        ) from None
