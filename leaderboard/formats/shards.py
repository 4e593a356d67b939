"""Finds a run's files in an upload, where they may be wrapped in folders or spread over several.

A shard is a folder that holds some of a run's tasks. A run that was made by parallel jobs has one for each.
"""

import posixpath
from collections import defaultdict
from dataclasses import replace
from pathlib import PurePosixPath

from leaderboard.core.display import first_few
from leaderboard.core.errors import LeaderboardError
from leaderboard.formats import layout
from leaderboard.formats.bundle import Blob, Bundle


def find_run_files(bundle: Bundle) -> Bundle | None:
    """Returns the run's files by their paths in its folder, or None if no path shows where a run is."""
    run_folders = layout.find_run_folders(bundle.files)
    if not run_folders:
        return None
    run_bundle = merge_shards(bundle, run_folders)
    if run_bundle is None:
        raise LeaderboardError(
            f"{bundle.name} holds several runs ({first_few(run_folders)}). "
            "Import them one at a time, or use sync_registry for a registry."
        )
    return run_bundle


def merge_shards(bundle: Bundle, folders: list[str]) -> Bundle | None:
    """Returns the files of the folders as those of one run, or None if the folders are several runs.

    They are several runs if two share a task, if their manifests differ, if one contains all the others, or
    if one has its own `_stats` folder or a file of a whole run's scores, such as score.json.
    """
    common_folder = posixpath.commonpath(folders)
    common_prefix = f"{common_folder}/" if common_folder else ""
    run_bundle = bundle.subfolder(common_prefix)
    if len(folders) == 1:
        return run_bundle

    shards = {PurePosixPath(folder.removeprefix(common_prefix)) for folder in folders}
    if common_folder in folders or "." in folders:
        return None
    shard_by_task: dict[str, PurePosixPath] = {}
    shards_by_manifest: dict[Blob, set[PurePosixPath]] = defaultdict(set)
    files = {}
    for file_name, blob in run_bundle.files.items():
        path = PurePosixPath(file_name)
        shard = next((parent for parent in path.parents if parent in shards), None)
        if shard is None:
            files[file_name] = blob
            continue
        path_in_shard = path.relative_to(shard)
        # Within a shard, a task's id is either a folder's name or the start of a name like <task>.eval.json.
        task = path_in_shard.parts[0].partition(".eval.")[0]
        if layout.looks_like_task_id(task):
            if shard_by_task.setdefault(task, shard) != shard:
                return None
            files[str(path_in_shard)] = blob
        elif layout.is_manifest(str(path_in_shard)):
            shards_by_manifest[blob].add(shard)
        elif layout.is_stat_or_score_file(str(path_in_shard)):
            return None
        else:
            files[file_name] = blob
    for manifest, shards_with_manifest in shards_by_manifest.items():
        run_manifest = files.setdefault(layout.MANIFEST_FILE, manifest)
        if shards_with_manifest != shards or manifest != run_manifest:
            return None
    warning = f"These folders are read as one run, because they share no task: {first_few(folders)}."
    return replace(run_bundle, files=files, warnings=[*bundle.warnings, warning])
