"""Reads an upload's results, by choosing the reader that fits its files."""

import re
from dataclasses import replace
from pathlib import PurePosixPath

import msgspec

from leaderboard.core.display import first_few
from leaderboard.core.errors import LeaderboardError
from leaderboard.core.metrics import FIRST_RELEASE_METRIC_NAMES
from leaderboard.formats import layout
from leaderboard.formats.bundle import Bundle, Progress, no_progress
from leaderboard.formats.documents import json_text, load_json
from leaderboard.formats.run_folder import read_bundle_manifest, read_run_folder
from leaderboard.formats.submission import Catalogue, Submission
from leaderboard.formats.tables.runs import read_table

_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls")
# Files such as cost.json have the same shape as a score.json, so only their names show that they hold no
# scores.
_STATS_WITHOUT_SCORES = "|".join([*FIRST_RELEASE_METRIC_NAMES, "languages", "ignored_tests"])
_FILE_NAME_WITHOUT_SCORES = re.compile(
    rf"({_STATS_WITHOUT_SCORES})\b.*|.*\.(traj|eval\.log)\.json|.*\.ya?ml", re.IGNORECASE
)
# This many bytes are searched for the brace that opens a JSON file.
_JSON_START_BYTES = 400


def read_results(bundle: Bundle, catalogue: Catalogue, progress: Progress = no_progress) -> list[Submission]:
    """Returns the runs in an upload. Only a table can hold more than one."""
    if len(bundle.files) == 1:
        return _read_lone_file(bundle, catalogue, progress)
    run_folder = layout.find_run_folder(bundle.files, bundle.name)
    run_bundle = bundle.subfolder(run_folder or "")
    table_names = [file_name for file_name in run_bundle.files if file_name.lower().endswith(_TABLE_SUFFIXES)]
    if run_folder is not None and (layout.has_scores(run_bundle.files) or not table_names):
        return [read_run_folder(run_bundle, catalogue, progress)]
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
    manifest = read_bundle_manifest(run_bundle, run_bundle.warnings)
    return read_table(run_bundle, table_names[0], catalogue, manifest)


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
    is_json = suffix == ".json" or json_text(data[:_JSON_START_BYTES]).lstrip().startswith("{")
    if not is_json:
        return read_table(bundle, file_name, catalogue, read_bundle_manifest(bundle, warnings=[]))
    is_eval_json = "test_results" in load_json(data, file_name, dict[str, msgspec.Raw])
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
