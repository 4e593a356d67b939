"""Finds a run's files among the paths of an upload."""

import posixpath
import re
from collections.abc import Collection, Iterable, Mapping
from pathlib import PurePosixPath

from leaderboard.core.errors import LeaderboardError
from leaderboard.core.problems import Code
from leaderboard.formats.bundle import Blob

MANIFEST_FILE = "submission.yaml"
# A registry entry's pointer names the repository and the commit that the run came from.
POINTER_FILE = "pointer.yaml"
SCORES_FILE = "score.json"
STATS_FOLDER = "_stats"
CORRECTIONS_FILE = "corrections.json"
HEADLINE_FILE = "headline.json"
EVAL_JSON = "eval.json"
SOLUTION_FILE = "submission.tar.gz"

# Harbor, a framework for running agents, writes a trajectory to this path in the task's folder.
_HARBOR_TRAJECTORY = ("agent", "trajectory.json")
_README_NAME = re.compile(r"readme(\.(md|markdown|txt|rst))?", re.IGNORECASE)
_TRAJECTORY_WORDS = re.compile(r"traj|transcript|stream")
# A file such as `traj.json.url` or `traj.json.sha256` holds only the address or the hash of a trajectory. It
# must not be mistaken for the trajectory itself.
_ADDRESS_OR_HASH_SUFFIXES = (".url", ".sha256")


def looks_like_task_id(text: str) -> bool:
    """Returns whether the text contains `__`, which separates owner and repository in every task id."""
    return "__" in text


def find_run_folders(file_names: Collection[str]) -> list[str]:
    """Returns the folders, at any depth, that hold all or some of a run's results.

    The upload's top folder is given as `.`.
    """
    implied_folders = (_run_folder_implied_by(PurePosixPath(file_name)) for file_name in file_names)
    candidates = {folder for folder in implied_folders if folder is not None}
    run_folders = []
    for folder in candidates:
        is_outermost = candidates.isdisjoint(folder.parents)
        # A folder inside a run is a second run only if it has its own submission.yaml or _stats/score.json.
        if (
            is_outermost
            or str(folder / MANIFEST_FILE) in file_names
            or str(folder / stat_file("score")) in file_names
        ):
            run_folders.append(str(folder))
    return sorted(run_folders)


def _run_folder_implied_by(path: PurePosixPath) -> PurePosixPath | None:
    """Returns the run folder that a file belongs to, or None if its path does not tell."""
    if path.parent.name == STATS_FOLDER:
        return path.parent.parent
    if path.name in (MANIFEST_FILE, SCORES_FILE):
        return path.parent
    if path.name in (EVAL_JSON, f"{path.parent.name}.{EVAL_JSON}"):
        return path.parent.parent
    if path.name.endswith(f".{EVAL_JSON}"):
        return path.parent
    return None


def eval_files(file_names: Iterable[str]) -> list[tuple[str, str | None]]:
    """Returns the path of each eval.json, paired with the task id in that path, or with None."""
    files_and_tasks = []
    for file_name in sorted(file_names):
        # Most of a run's thousand files are ruled out here, before the slower parsing of their paths.
        if not file_name.endswith(EVAL_JSON):
            continue
        path = PurePosixPath(file_name)
        if path.name != EVAL_JSON and not path.name.endswith(f".{EVAL_JSON}"):
            continue
        candidates = (path.parent.name, path.name.removesuffix(f".{EVAL_JSON}"))
        task = next(filter(looks_like_task_id, candidates), None)
        # A file without a task id is skipped if it is over one folder deep: it may be part of a solution.
        if task or len(path.parts) <= 2:
            files_and_tasks.append((file_name, task))
    return files_and_tasks


def is_manifest(file_name: str) -> bool:
    return _is_spelling_of(MANIFEST_FILE, file_name)


def is_stat_or_score_file(file_name: str) -> bool:
    """Returns whether a path, relative to a run's folder, is in _stats or names a file of scores."""
    return file_name.startswith(f"{STATS_FOLDER}/") or has_scores([file_name])


def is_task_attachment(file_name: str) -> bool:
    """Returns whether the file is a task's log, trajectory or solution, on which no score depends."""
    path = PurePosixPath(file_name)
    if path.name.endswith(EVAL_JSON):
        return False
    if path.name == SOLUTION_FILE or path.name.endswith(log_file(EVAL_JSON)):
        return True
    return looks_like_task_id(_task_folder_name(path)) and _looks_like_trajectory(path)


def find_yaml_file(files: Mapping[str, Blob], usual_name: str) -> str | None:
    """Returns the name that a file such as submission.yaml has in this run, or None if it is missing."""
    file_names = sorted(file_name for file_name in files if _is_spelling_of(usual_name, file_name))
    if len({files[file_name] for file_name in file_names}) > 1:
        raise LeaderboardError(f"{' and '.join(file_names)} differ. Keep one.", code=Code.AMBIGUOUS)
    if usual_name in file_names:
        return usual_name
    return file_names[0] if file_names else None


def _is_spelling_of(usual_name: str, file_name: str) -> bool:
    """Returns whether `file_name` is `usual_name`, such as submission.yaml, or a variant of it.

    A variant may have capitals, `.yml` for `.yaml`, or the `.txt` that Notepad adds.
    """
    return file_name.lower().removesuffix(".txt").replace(".yml", ".yaml") == usual_name


def has_scores(file_names: Collection[str]) -> bool:
    """Returns whether the paths in a run's folder include an eval.json, a score.json or a headline.json."""
    return bool(eval_files(file_names)) or any(
        file_name in file_names for file_name in (SCORES_FILE, stat_file("score"), HEADLINE_FILE)
    )


def trajectory_files(files: Mapping[str, Blob]) -> dict[str, str]:
    """Maps the name of each task's folder to the path of the trajectory in it."""
    paths = [path for path in map(PurePosixPath, files) if _looks_like_trajectory(path)]
    # If a folder has several candidates, the dict below keeps the last. So the sort puts last the file whose
    # name is most like a trajectory's, and among equally good names the largest file.
    paths.sort(key=lambda path: (_likeness_to_trajectory(path), files[str(path)].size, path))
    return {_task_folder_name(path): str(path) for path in paths}


def solution_files(file_names: Iterable[str]) -> dict[str, str]:
    """Maps the name of each task's folder to the path of the solution in it."""
    paths = [path for path in map(PurePosixPath, file_names) if path.name == SOLUTION_FILE]
    # The dict keeps each folder's last path, so this order prefers the file that is nearest to the top.
    paths.sort(key=lambda path: (-len(path.parts), path))
    return {path.parent.name: str(path) for path in paths}


def readme_file(file_names: Collection[str]) -> str | None:
    """Returns the path of the README in the run's folder, or else in the nearest folder above it."""
    # A run may be split over several folders, and then their common parent counts as its folder. An upload
    # that is only a table has no run folder, so the top of the upload is used.
    run_folder = PurePosixPath(posixpath.commonpath(find_run_folders(file_names) or ["."]))
    readmes = [path for path in map(PurePosixPath, file_names) if _README_NAME.fullmatch(path.name)]
    readmes_in_or_above_run = [path for path in readmes if run_folder.is_relative_to(path.parent)]
    if not readmes_in_or_above_run:
        return None
    return str(max(readmes_in_or_above_run, key=lambda path: len(path.parts)))


def _task_folder_name(trajectory: PurePosixPath) -> str:
    is_in_subfolder = trajectory.parts[-2:] == _HARBOR_TRAJECTORY
    return trajectory.parent.parent.name if is_in_subfolder else trajectory.parent.name


def _looks_like_trajectory(path: PurePosixPath) -> bool:
    if path.suffix in _ADDRESS_OR_HASH_SUFFIXES:
        return False
    return path.suffix == ".jsonl" or _has_trajectory_word(path)


def _has_trajectory_word(path: PurePosixPath) -> bool:
    # The task's id is removed first, because it may itself contain a word such as "stream".
    name_without_task = path.name.removeprefix(path.parent.name)
    return _TRAJECTORY_WORDS.search(name_without_task) is not None


def _likeness_to_trajectory(path: PurePosixPath) -> tuple[bool, ...]:
    """Returns a sort key that is highest for `<task>.traj.json`, then `trajectory.json`, then any JSON."""
    return (
        path.name.endswith(".traj.json"),
        path.name in ("traj.json", "trajectory.json"),
        path.suffix in (".json", ".jsonl"),
        _has_trajectory_word(path),
    )


def reports_scores(path: str) -> bool:
    """Returns whether a file states or corrects a run's scores, or is named like an evaluator's output.

    Such names are `eval.*` and `*.eval.*`, which include eval.json and eval.log.json.
    """
    file_name = PurePosixPath(path).name
    is_evaluator_output = file_name.startswith("eval.") or ".eval." in file_name
    return is_evaluator_output or path in (SCORES_FILE, stat_file("score"), CORRECTIONS_FILE, HEADLINE_FILE)


def log_file(eval_file: str) -> str:
    """Returns the name of the eval.log.json that belongs to an eval.json."""
    return eval_file.removesuffix(".json") + ".log.json"


def stat_file(stat_name: str) -> str:
    """Returns the path of a stat's file. A stat is a value for each task, such as `score` or `cost`."""
    return f"{STATS_FOLDER}/{stat_name}.json"


def find_stat_file(files: Mapping[str, Blob], stat_name: str) -> str:
    """Returns `_stats/<stat>.json`, or `<stat>.json` if only that exists. If both do, they must match."""
    usual_name = stat_file(stat_name)
    name_outside_stats = f"{stat_name}.json"
    if name_outside_stats not in files:
        return usual_name
    if usual_name not in files:
        return name_outside_stats
    if files[usual_name] != files[name_outside_stats]:
        raise LeaderboardError(
            f"{usual_name} and {name_outside_stats} differ. Keep one.", code=Code.AMBIGUOUS
        )
    return usual_name
