"""Writes a run as a registry entry."""

import io
import stat
import zipfile
from collections.abc import Mapping
from typing import Any

import msgspec
import yaml

from leaderboard.formats import layout
from leaderboard.formats.archives import ZIP_MODE_SHIFT
from leaderboard.formats.corrections import Corrections
from leaderboard.formats.headline import ReportedFigures
from leaderboard.formats.manifest import NOT_STATED, Manifest

_READABLE_FILE_MODE = stat.S_IFREG | 0o644
# A download is zipped while the reader waits, so speed matters more than size.
_COMPRESSION_LEVEL = 3


def entry_files(
    manifest: Manifest,
    stats: Mapping[str, Mapping[str, object]],
    corrections: Corrections,
    headline: ReportedFigures | None,
) -> dict[str, bytes]:
    """Returns the content of the entry's files by name. A file that would be empty is left out.

    Each key of `stats` becomes a file of values by task id. For example, `{"cost": {task_id: 1.5}}` becomes
    `_stats/cost.json`. `headline` is given only for a headline run.
    """
    files = {layout.MANIFEST_FILE: _dump_yaml(_manifest_document(manifest))}
    if manifest.source_url:
        pointer = {
            "submission_id": manifest.submission_id,
            "source": manifest.source_url,
            "commit": manifest.source_commit,
        }
        files[layout.POINTER_FILE] = _dump_yaml(pointer)
    for stat_name, value_by_task in stats.items():
        if value_by_task:
            files[layout.stat_file(stat_name)] = msgspec.json.encode(value_by_task)
    if corrections != Corrections():
        files[layout.CORRECTIONS_FILE] = msgspec.json.format(msgspec.json.encode(corrections))
    if headline:
        files[layout.HEADLINE_FILE] = msgspec.json.format(msgspec.json.encode(headline))
    return files


def _manifest_document(manifest: Manifest) -> dict[str, Any]:
    return {
        "schema_version": 1,
        "submission_id": manifest.submission_id,
        "simulated": manifest.simulated,
        "submitter": {"name": manifest.submitter},
        "system": {
            "model": manifest.model,
            # `programbench submit register` needs a provider and an agent. An unknown one cannot be written
            # as TODO, the placeholder in ProgramBench's template, as the registry refuses that.
            "provider": manifest.provider or NOT_STATED,
            "effort": manifest.effort,
            "agent": manifest.agent or NOT_STATED,
            "agent_version": manifest.agent_version,
            "release_date": manifest.release_date,
            "is_os_model": manifest.open_weights,
        },
        "setup": {
            "time_limit_hours": manifest.time_limit_hours,
            "attempts": manifest.attempts,
            "custom_prompt": manifest.custom_prompt,
            "internet": manifest.internet,
            "test_feedback": manifest.test_feedback,
        },
        "eval": {
            "programbench_version": manifest.programbench_version,
            "cost_is_estimate": manifest.cost_is_estimate,
        },
    }


def _without_blanks(document: dict[str, Any]) -> dict[str, Any]:
    """Returns the document without None or "" values, and without any section that has only those."""
    pruned_document = {}
    for key, value in document.items():
        pruned_value = _without_blanks(value) if isinstance(value, dict) else value
        if pruned_value not in (None, "", {}):
            pruned_document[key] = pruned_value
    return pruned_document


def _dump_yaml(document: dict[str, Any]) -> bytes:
    return yaml.safe_dump(_without_blanks(document), sort_keys=False, allow_unicode=True).encode()


def zip_files(folder: str, files: Mapping[str, bytes]) -> bytes:
    """Returns a zip of the files inside a folder. It has no dates, so equal files give equal bytes."""
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w") as archive:
        for file_name, content in files.items():
            info = zipfile.ZipInfo(f"{folder}/{file_name}")
            info.external_attr = _READABLE_FILE_MODE << ZIP_MODE_SHIFT
            archive.writestr(info, content, zipfile.ZIP_DEFLATED, compresslevel=_COMPRESSION_LEVEL)
    return output.getvalue()
