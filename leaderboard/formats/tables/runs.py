"""Reads a table of per-task results as one submission for each of its runs."""

from dataclasses import replace

from leaderboard.core import names
from leaderboard.core.display import first_few, plural, shortened
from leaderboard.core.errors import LeaderboardError
from leaderboard.formats.archives import ZIP_MAGIC
from leaderboard.formats.bundle import Bundle
from leaderboard.formats.manifest import Manifest
from leaderboard.formats.submission import Catalogue, Submission, TaskResult
from leaderboard.formats.tables import identity
from leaderboard.formats.tables.delimited import read_delimited
from leaderboard.formats.tables.json_tables import is_json, read_json_table
from leaderboard.formats.tables.resolved_and_almost import apply_resolved_and_almost
from leaderboard.formats.tables.rival_columns import check_rival_columns
from leaderboard.formats.tables.rollouts import link_rollouts
from leaderboard.formats.tables.rows import TableRow, rows_of_known_tasks
from leaderboard.formats.tables.scores import ScoreReader
from leaderboard.formats.tables.set_up import with_set_up
from leaderboard.formats.tables.sheets import Sheet
from leaderboard.formats.tables.splitting import CONFIGURATION_COLUMNS, split_into_runs
from leaderboard.formats.tables.workbooks import read_workbook

# An .xls file and an encrypted .xlsx file both start with these bytes.
_OLD_EXCEL_MAGIC = b"\xd0\xcf\x11\xe0"


def read_table(
    bundle: Bundle, file_name: str, catalogue: Catalogue, base_manifest: Manifest
) -> list[Submission]:
    """Returns the table's runs. The base manifest supplies whatever the rows do not say about a run."""
    sheet = _read_sheet(bundle, file_name)
    warnings = [*bundle.warnings, *sheet.warnings]
    rows = rows_of_known_tasks(sheet, file_name, catalogue, warnings)
    result_by_line = ScoreReader(file_name, sheet.columns, rows, warnings).read()
    check_rival_columns(rows, result_by_line, columns=sheet.columns, file_name=file_name, warnings=warnings)
    apply_resolved_and_almost(
        rows,
        result_by_line,
        columns=sheet.columns,
        catalogue=catalogue,
        file_name=file_name,
        warnings=warnings,
    )
    split = split_into_runs(rows, file_name)
    # A row's `total` is the number of tests that its score is out of. It is compared below with the number
    # of tests that the catalogue counts for the task.
    tasks_with_totals = {row.task for row in rows if result_by_line[row.line_number].total}
    catalogue_totals = {task: catalogue[task].expected_bits.bit_count() for task in tasks_with_totals}

    submissions = []
    for key, run_rows in split.rows_by_key.items():
        results = {row.task: result_by_line[row.line_number] for row in run_rows}
        if not any(result.evidence for result in results.values()):
            for_run = f" for {' '.join(key)}" if key else ""
            raise LeaderboardError(f"{file_name} has no scores{for_run}.")
        run_warnings = [
            *warnings,
            *_mixed_configuration_warnings(run_rows),
            *_differing_total_warnings(results, catalogue_totals),
        ]
        manifest = _run_manifest(base_manifest, run_rows, split.key_columns)
        submission = Submission(
            content_hash=identity.content_hash(run_rows, base_manifest),
            first_release_hash=identity.first_release_hash(run_rows),
            has_later_columns=bool(run_rows[0].later_column_cells),
            manifest=with_set_up(manifest, run_rows, sheet.columns, file_name, run_warnings),
            manifest_as_written=manifest,
            results=results,
            warnings=run_warnings,
        )
        submission.drop_costs_if_all_zero()
        submissions.append(submission)

    run_ids = {submission.manifest.submission_id for submission in submissions}
    if len(run_ids) < len(submissions):
        raise LeaderboardError(
            f"{file_name} has runs whose names differ only in case or punctuation. Rename them."
        )
    link_rollouts(submissions, split)
    return submissions


def _read_sheet(bundle: Bundle, file_name: str) -> Sheet:
    data = bundle.read(file_name)
    if data.startswith(_OLD_EXCEL_MAGIC):
        raise LeaderboardError(
            f"{file_name} is an old or encrypted Excel file. Save it as a plain .xlsx or as CSV."
        )
    if data.startswith(ZIP_MAGIC):
        sheet = read_workbook(data, file_name, bundle.limits)
    elif is_json(data, file_name):
        sheet = read_json_table(data, file_name)
    else:
        sheet = read_delimited(data, file_name)
    if sheet is None:
        raise LeaderboardError(
            f"{file_name} has no results. A table needs a header with a task column, such as `task` or "
            "`instance_id`, and either `score` or both `passed` and `total`."
        )
    return sheet


def _run_manifest(base_manifest: Manifest, rows: list[TableRow], key_columns: tuple[str, ...]) -> Manifest:
    """Returns the base manifest with the id, model, effort, provider and agent that one run's rows give.

    `key_columns` are the columns that tell the table's runs apart. A table of one run has none.
    """
    model = _shared_value(rows, "model") or base_manifest.model
    stated_run_id = _stated_run_id(rows, key_columns)
    if key_columns:
        key_values = [rows[0].text(column) for column in key_columns if column != "model"]
        run_id = stated_run_id or names.slug(" ".join([model, *key_values])) or "unnamed"
        # If no model is named, the values that tell this run apart, such as `baseline` in a `run` column, are
        # used as its name. The number of a rollout is left out, because it says nothing about the model.
        labels = [rows[0].text(column) for column in key_columns if column not in ("model", "rollout")]
        model = model or shortened(" ".join(labels), names.MAX_LENGTH)
    else:
        run_id = stated_run_id or base_manifest.submission_id
    return replace(
        base_manifest,
        submission_id=run_id,
        model=model,
        effort=_shared_value(rows, "effort") or base_manifest.effort,
        provider=_shared_value(rows, "provider") or base_manifest.provider,
        agent=_shared_value(rows, "agent") or base_manifest.agent,
    )


def _stated_run_id(rows: list[TableRow], key_columns: tuple[str, ...]) -> str:
    """Returns the value in the run id column if it can be the run's id, or else a blank."""
    # If other columns tell the runs apart, the run id column may have the same value for several runs.
    if key_columns not in ((), ("run_id",)):
        return ""
    run_id = _shared_value(rows, "run_id")
    # A bare number such as 1 only numbers the runs, and as an id it would collide with another table's run 1.
    if not names.is_id(run_id) or run_id.isdigit():
        return ""
    return run_id


def _distinct_values(rows: list[TableRow], column: str) -> list[str]:
    values = {shortened(row.text(column), names.MAX_LENGTH) for row in rows}
    return sorted(values - {""})


def _shared_value(rows: list[TableRow], column: str) -> str:
    """Returns the column's only value apart from blanks, or a blank if it has none or several."""
    values = _distinct_values(rows, column)
    return values[0] if len(values) == 1 else ""


def _mixed_configuration_warnings(rows: list[TableRow]) -> list[str]:
    warnings = []
    for column in CONFIGURATION_COLUMNS:
        values = _distinct_values(rows, column)
        if len(values) > 1:
            warnings.append(
                f"The rows name several {column}s ({first_few(values)}), "
                "but no task repeats: this is one run."
            )
    return warnings


def _differing_total_warnings(results: dict[str, TaskResult], catalogue_totals: dict[str, int]) -> list[str]:
    differing_tasks = sorted(
        task for task, result in results.items() if result.total and result.total != catalogue_totals[task]
    )
    if not differing_tasks:
        return []
    totals = plural(len(differing_tasks), "total")
    verb = "differs" if len(differing_tasks) == 1 else "differ"
    return [
        f"{totals} {verb} from the catalogue's ({first_few(differing_tasks)}). "
        "The table's scores are used, but they may be over other tests."
    ]
