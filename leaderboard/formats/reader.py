"""Reads an upload's results, by choosing the reader that fits its files."""

import re
from dataclasses import replace
from pathlib import PurePosixPath

import msgspec

from leaderboard.core.display import first_few
from leaderboard.core.errors import LeaderboardError, RetryableError
from leaderboard.core.metrics import FIRST_RELEASE_METRIC_NAMES
from leaderboard.formats import layout
from leaderboard.formats.bundle import Bundle, Progress, no_progress
from leaderboard.formats.documents import load_json
from leaderboard.formats.manifest import Manifest
from leaderboard.formats.manifest_files import read_bundle_manifest
from leaderboard.formats.run_folder import read_run_folder
from leaderboard.formats.shards import find_run_files
from leaderboard.formats.submission import Catalogue, Submission
from leaderboard.formats.tables.json_tables import (
    JSON_SUFFIXES,
    is_json,
    is_json_list_or_lines,
    read_json_table,
)
from leaderboard.formats.tables.runs import read_table

_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls")
# Files such as cost.json have the same shape as a score.json, so only their names show that they hold no
# scores.
_STATS_WITHOUT_SCORES = "|".join([*FIRST_RELEASE_METRIC_NAMES, "languages", "ignored_tests"])
_FILE_NAME_WITHOUT_SCORES = re.compile(
    rf"({_STATS_WITHOUT_SCORES})\b.*|.*\.(traj|eval\.log)\.json|.*\.ya?ml", re.IGNORECASE
)


def read_results(bundle: Bundle, catalogue: Catalogue, progress: Progress = no_progress) -> list[Submission]:
    """Returns the runs in an upload. Only a table can hold more than one."""
    if len(bundle.files) == 1:
        return _read_lone_file(bundle, catalogue, progress)
    run_folder_bundle = find_run_files(bundle)
    if run_folder_bundle and layout.has_scores(run_folder_bundle.files):
        return [read_run_folder(run_folder_bundle, catalogue, progress)]
    table_bundle = run_folder_bundle or bundle
    table_names = _table_names(table_bundle)
    if run_folder_bundle and not table_names:
        return [read_run_folder(run_folder_bundle, catalogue, progress)]
    if len(table_names) > 1:
        raise LeaderboardError(
            f"{bundle.name} holds several tables ({first_few(table_names)}). Import them one at a time."
        )
    if not table_names:
        raise LeaderboardError(
            f"{bundle.name} has no results. "
            "Expected <task>/<task>.eval.json files, _stats/score.json or a table.",
            *bundle.warnings,
        )
    [table_name] = table_names
    # Even if no run folder was found, the table's folder may hold a manifest, such as submission.yml.
    table_folder = table_name.removesuffix(PurePosixPath(table_name).name)
    manifest_bundle = run_folder_bundle or bundle.subfolder(table_folder)
    manifest = read_bundle_manifest(manifest_bundle, table_bundle.warnings)
    return read_table(table_bundle, table_name, catalogue, manifest)


def _table_names(bundle: Bundle) -> list[str]:
    """Returns the names of the CSV files and workbooks, or else of the JSON files that hold a table."""
    table_names = [file_name for file_name in bundle.files if file_name.lower().endswith(_TABLE_SUFFIXES)]
    return table_names or [file_name for file_name in bundle.files if _holds_json_table(bundle, file_name)]


def _holds_json_table(bundle: Bundle, file_name: str) -> bool:
    path = PurePosixPath(file_name)
    if path.suffix.lower() not in JSON_SUFFIXES or _FILE_NAME_WITHOUT_SCORES.fullmatch(path.name):
        return False
    if path.parent.name == layout.STATS_FOLDER or layout.looks_like_task_id(path.parent.name):
        return False
    try:
        return read_json_table(bundle.read(file_name), file_name) is not None
    except RetryableError:
        raise
    except LeaderboardError:
        # The file may be a table with a mistake in it. It counts as a table, so that `read_results` reads it
        # again and reports the mistake.
        return True


def _read_lone_file(bundle: Bundle, catalogue: Catalogue, progress: Progress) -> list[Submission]:
    """Reads an upload of one file, which is a table, an eval.json or a score.json.

    The content decides which it is, because a download may have renamed the file.
    """
    [file_name] = bundle.files
    path = PurePosixPath(file_name)
    suffix = path.suffix.lower()
    if _FILE_NAME_WITHOUT_SCORES.fullmatch(path.name) and suffix not in _TABLE_SUFFIXES:
        raise LeaderboardError(f"{file_name} holds no scores by itself. Import the run's whole folder.")
    data = bundle.read(file_name)
    if not is_json(data, file_name) or is_json_list_or_lines(data):
        return read_table(bundle, file_name, catalogue, Manifest())
    is_eval_json = "test_results" in load_json(data, file_name, dict[str, msgspec.Raw])
    if not is_eval_json and read_json_table(data, file_name):
        return read_table(bundle, file_name, catalogue, Manifest())
    standard_name = _standard_eval_name(path) if is_eval_json else layout.SCORES_FILE
    renamed_bundle = replace(bundle, files={standard_name: bundle.files[file_name]})
    return [read_run_folder(renamed_bundle, catalogue, progress)]


def _standard_eval_name(path: PurePosixPath) -> str:
    """Returns `<task>.eval.json` if a lone eval.json's path shows its task, and `eval.json` otherwise."""
    candidates = (path.name.partition(".eval")[0], path.parent.name)
    task = next(filter(layout.looks_like_task_id, candidates), None)
    if task and path.name.endswith(layout.EVAL_JSON):
        return f"{task}.{layout.EVAL_JSON}"
    return layout.EVAL_JSON
