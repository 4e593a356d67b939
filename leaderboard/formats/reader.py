"""The one way in for results, whatever their format."""

import re
from dataclasses import replace
from pathlib import PurePosixPath

import msgspec

from leaderboard.core.display import first_few
from leaderboard.core.errors import LeaderboardError
from leaderboard.core.metrics import STANDARD_METRIC_NAMES
from leaderboard.formats import layout
from leaderboard.formats.bundle import Bundle, Progress, no_progress
from leaderboard.formats.documents import json_text, load_json
from leaderboard.formats.run_folder import manifest_of, read_run_folder
from leaderboard.formats.submission import Catalogue, Submission
from leaderboard.formats.tables.runs import read_table

_TABLES = (".csv", ".tsv", ".xlsx", ".xls")
_NOT_SCORES = re.compile(
    rf"({'|'.join(STANDARD_METRIC_NAMES)}|languages|ignored_tests)\b.*|.*\.(traj|eval\.log)\.json|.*\.ya?ml",
    re.I,
)


def read_results(bundle: Bundle, catalogue: Catalogue, progress: Progress = no_progress) -> list[Submission]:
    """Several only for a table of several runs."""
    if len(bundle.files) == 1:
        return _lone_file(bundle, catalogue, progress)
    folder = layout.run_folder(bundle.files, bundle.name)
    inside = bundle.below(folder or "")
    tables = [name for name in inside.files if name.lower().endswith(_TABLES)]
    if folder is not None and (layout.has_scores(inside.files) or not tables):
        return [read_run_folder(inside, catalogue, progress)]
    if len(tables) > 1:
        raise LeaderboardError(
            f"{bundle.name} holds several tables ({first_few(tables)}). Import them one at a time."
        )
    if not tables:
        raise LeaderboardError(
            f"{bundle.name} has no results. "
            "Expected <task>/<task>.eval.json files, _stats/score.json or a table.",
            *bundle.warnings,
        )
    return read_table(inside, tables[0], catalogue, manifest_of(inside, inside.warnings))


def _lone_file(bundle: Bundle, catalogue: Catalogue, progress: Progress) -> list[Submission]:
    """Told by its content, since downloads and editors rename files."""
    [name] = bundle.files
    path = PurePosixPath(name)
    if _NOT_SCORES.fullmatch(path.name) and path.suffix.lower() not in _TABLES:
        raise LeaderboardError(f"{name} holds no scores by itself. Import the run's whole folder.")
    data = bundle.read(name)
    if path.suffix.lower() != ".json" and not json_text(data[:400]).lstrip().startswith("{"):
        return read_table(bundle, name, catalogue, manifest_of(bundle, []))
    if "test_results" in load_json(data, name, dict[str, msgspec.Raw]):
        task = next(
            (part for part in (path.name.partition(".eval")[0], path.parent.name) if "__" in part), None
        )
        role = f"{task}.eval.json" if task and name.endswith("eval.json") else "eval.json"
    else:
        role = layout.SCORES
    return [read_run_folder(replace(bundle, files={role: bundle.files[name]}), catalogue, progress)]
