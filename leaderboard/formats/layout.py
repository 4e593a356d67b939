"""Where a run's files are."""

import re
from collections.abc import Collection, Iterable
from pathlib import PurePosixPath

from leaderboard.core.display import first_few
from leaderboard.core.errors import LeaderboardError

MANIFEST = "submission.yaml"
POINTER = "pointer.yaml"
SCORES = "score.json"
STATS = "_stats"
CORRECTIONS = "corrections.json"
HEADLINE = "headline.json"
_EVAL = "eval.json"


def run_folder(names: Collection[str], upload: str) -> str | None:
    """The folder that holds the run, under any number of wrappers. It is empty or ends with a slash."""
    homes = {home for name in names if (home := _home(PurePosixPath(name))) is not None}
    outermost = {home for home in homes if not homes.intersection(home.parents)}
    markers = (MANIFEST, stat_file("score"))
    runs = sorted(
        str(home) for home in homes if home in outermost or any(str(home / m) in names for m in markers)
    )
    if len(runs) > 1:
        raise LeaderboardError(
            f"{upload} holds several runs ({first_few(runs)}). Import them one at a time, "
            "or use sync_registry for a registry."
        )
    return None if not runs else "" if runs == ["."] else f"{runs[0]}/"


def _home(path: PurePosixPath) -> PurePosixPath | None:
    if path.parent.name == STATS:
        return path.parent.parent
    if path.name in (MANIFEST, SCORES):
        return path.parent
    if path.name in (_EVAL, f"{path.parent.name}.{_EVAL}"):
        return path.parent.parent
    return path.parent if path.name.endswith(f".{_EVAL}") else None


def eval_files(names: Iterable[str]) -> list[tuple[str, str | None]]:
    """Each eval.json, with the task that its path names, if any. Every task's id holds `__`."""
    found = []
    for name in sorted(names):
        path = PurePosixPath(name)
        if path.name == _EVAL or path.name.endswith(f".{_EVAL}"):
            candidates = (path.parent.name, path.name.removesuffix(f".{_EVAL}"))
            task = next((part for part in candidates if "__" in part), None)
            # Deeper down, a file that names no task may belong to a solution.
            if task or len(path.parts) <= 2:
                found.append((name, task))
    return found


def has_scores(names: Collection[str]) -> bool:
    return bool(eval_files(names)) or any(name in names for name in (SCORES, stat_file("score"), HEADLINE))


def trajectory_files(names: Iterable[str]) -> dict[str, str]:
    """By the name of the task's folder. Upstream's own name wins."""
    paths = sorted(map(PurePosixPath, names), key=lambda path: (path.name.endswith(".traj.json"), path))
    likely = (
        path
        for path in paths
        if path.suffix == ".jsonl"
        or re.search(r"traj|transcript|stream", path.name.removeprefix(path.parent.name))
    )
    return {path.parent.name: str(path) for path in likely if path.suffix not in (".url", ".sha256")}


def is_claim(name: str) -> bool:
    """Whether a file says how a run scored."""
    path = PurePosixPath(name)
    about_tests = path.name.startswith("eval.") or ".eval." in path.name
    return about_tests or name in (SCORES, stat_file("score"), CORRECTIONS, HEADLINE)


def log_file(eval_file: str) -> str:
    return eval_file.removesuffix(".json") + ".log.json"


def stat_file(stat: str) -> str:
    return f"{STATS}/{stat}.json"
