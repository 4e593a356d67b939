"""Writing a run as a registry entry."""

import io
import zipfile
from collections.abc import Mapping
from typing import Any

import msgspec
import yaml

from leaderboard.formats import layout
from leaderboard.formats.corrections import Corrections
from leaderboard.formats.headline import ReportedFigures
from leaderboard.formats.manifest import Manifest


def entry_files(
    about: Manifest,
    stats: Mapping[str, Mapping[str, object]],
    corrections: Corrections,
    headline: ReportedFigures | None,
) -> dict[str, bytes]:
    files = {layout.MANIFEST: _yaml(_manifest(about))}
    if about.source_url:
        pointer = {
            "submission_id": about.submission_id,
            "source": about.source_url,
            "commit": about.source_commit,
        }
        files[layout.POINTER] = _yaml(pointer)
    files |= {layout.stat_file(name): msgspec.json.encode(values) for name, values in stats.items() if values}
    if corrections != Corrections():
        files[layout.CORRECTIONS] = msgspec.json.format(msgspec.json.encode(corrections))
    if headline:
        files[layout.HEADLINE] = msgspec.json.format(msgspec.json.encode(headline))
    return files


def _manifest(about: Manifest) -> dict[str, Any]:
    def each(*names: str) -> dict[str, Any]:
        return {name: getattr(about, name) for name in names}

    system = each("model", "provider", "effort", "agent", "agent_version", "release_date")
    return {
        "schema_version": 1,
        **each("submission_id", "simulated"),
        "submitter": {"name": about.submitter},
        "system": system | {"is_os_model": about.open_weights},
        "setup": each("time_limit_hours", "attempts", "custom_prompt", "internet", "test_feedback"),
        "eval": each("programbench_version", "cost_is_estimate"),
    }


def _known(document: dict[str, Any]) -> dict[str, Any]:
    inner = {key: _known(value) if isinstance(value, dict) else value for key, value in document.items()}
    return {key: value for key, value in inner.items() if value not in (None, "", {})}


def _yaml(document: dict[str, Any]) -> bytes:
    return yaml.safe_dump(_known(document), sort_keys=False, allow_unicode=True).encode()


def zipped(folder: str, files: Mapping[str, bytes]) -> bytes:
    """Without dates, so the same files always give the same bytes."""
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w") as archive:
        for name, content in files.items():
            info = zipfile.ZipInfo(f"{folder}/{name}")
            info.external_attr = 0o100644 << 16
            archive.writestr(info, content, zipfile.ZIP_DEFLATED, compresslevel=3)
    return output.getvalue()
