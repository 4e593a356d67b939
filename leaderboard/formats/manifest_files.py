"""Finds and loads a run's submission.yaml and pointer.yaml, even if they are named like submission.yml."""

from dataclasses import replace
from typing import Any

from leaderboard.core.errors import LeaderboardError, RetryableError
from leaderboard.core.problems import Code
from leaderboard.formats import layout
from leaderboard.formats.bundle import Bundle
from leaderboard.formats.documents import load_yaml
from leaderboard.formats.manifest import Manifest, read_manifest
from leaderboard.formats.submission import left_out_warning


def read_bundle_manifest(bundle: Bundle, warnings: list[str]) -> Manifest:
    """Reads submission.yaml and pointer.yaml, either of which may be missing, and appends to `warnings`."""
    pointer_yaml = _usable_pointer(bundle, warnings)
    file_name = layout.find_yaml_file(bundle.files, layout.MANIFEST_FILE)
    try:
        return read_manifest(_load_yaml_if_present(bundle, file_name), pointer_yaml, warnings)
    except LeaderboardError as error:
        if file_name == layout.MANIFEST_FILE or isinstance(error, RetryableError):
            raise
        # The invalid manifest has an unusual name, such as submission.yml. The first release ignored such
        # files, so it may have accepted and stored this run. When the `check_scores` command reads the stored
        # files again, the code AMBIGUOUS tells it that the run is not damaged.
        problems = [
            replace(
                problem,
                message=problem.message.replace(layout.MANIFEST_FILE, str(file_name), 1),
                code=Code.AMBIGUOUS,
            )
            for problem in error.problems
        ]
        raise LeaderboardError(*problems) from None


def _usable_pointer(bundle: Bundle, warnings: list[str]) -> dict[str, Any]:
    """Returns the content of pointer.yaml, which names the repository and commit that the run came from.

    No score depends on this file, so an invalid one gives only a warning, and is read as empty.
    """
    try:
        pointer_yaml = _load_yaml_if_present(bundle, layout.find_yaml_file(bundle.files, layout.POINTER_FILE))
        # This call only validates the pointer's values: it raises if any is invalid.
        read_manifest({}, pointer_yaml, [])
    except RetryableError:
        raise
    except LeaderboardError as error:
        warnings.append(left_out_warning("source", error.messages))
        return {}
    return pointer_yaml


def _load_yaml_if_present(bundle: Bundle, file_name: str | None) -> dict[str, Any]:
    if file_name is None:
        return {}
    return load_yaml(bundle.read(file_name), file_name, bundle.limits.nesting)
