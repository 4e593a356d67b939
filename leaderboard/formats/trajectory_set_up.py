"""Reads the time limit and the internet access that mini-SWE-agent records in a run's trajectories."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise
from typing import Any

import msgspec
from zstandard import ZstdError

from leaderboard.core.display import first_few, plural
from leaderboard.core.errors import LeaderboardError
from leaderboard.core.standard_set_up import highest_departure_or_standard
from leaderboard.formats.blobs import read_blob_start
from leaderboard.formats.bundle import Bundle
from leaderboard.formats.documents import load_json
from leaderboard.formats.manifest import Manifest

# mini-SWE-agent writes its settings before its messages. In official trajectories they take about 13 KiB.
_BYTES_SEARCHED_FOR_SETTINGS = 128 * 2**10
# A trajectory that does not start with its settings is read whole, unless it is larger than this.
_MAX_WHOLE_FILE_BYTES = 16 * 2**20
_MESSAGES_KEY = re.compile(rb',\s*"messages"\s*:')

_SECONDS_PER_HOUR = 3600
# A manifest's time limit may have six digits of hours. A longer limit in a trajectory is ignored, because the
# manifest of an exported run could not state it.
_MAX_LIMIT_SECONDS = 999_999 * _SECONDS_PER_HOUR
# A time limit in hours is rounded to this many decimals.
_HOUR_DECIMALS = 4
# Two limits this close count as the same, because a manifest may give 20 minutes as 0.33 hours.
_SAME_LIMIT_TOLERANCE_HOURS = 0.01
_DOCKER_NETWORK_FLAGS = ("--network", "--net")


class _SettingsSectionJson(msgspec.Struct):
    """The keys that are read from any section of `info.config`. The rest is skipped: it can hold secrets."""

    wall_time_limit_seconds: Any = None
    no_internet: Any = None
    # `run_args` holds the arguments of the `docker run` that started the agent's container.
    run_args: Any = None


class _SettingsJson(msgspec.Struct):
    agent: _SettingsSectionJson | None = None
    environment: _SettingsSectionJson | None = None
    # The harness of ProgramBench's official runs adds the section `reveng`.
    reveng: _SettingsSectionJson | None = None


class _InfoJson(msgspec.Struct):
    config: _SettingsJson | None = None


class _TrajectoryJson(msgspec.Struct):
    info: _InfoJson | None = None


def with_trajectory_set_up(
    manifest: Manifest, bundle: Bundle, trajectory_files: Iterable[str], warnings: list[str]
) -> Manifest:
    """Returns the manifest with the set-up that the trajectories state, and appends to `warnings`.

    If the trajectories disagree with each other or with the manifest, a value that departs from the
    benchmark's standard set-up is preferred, so that the site's readers are warned of the departure.
    """
    task_count_by_hours: Counter[float] = Counter()
    task_count_by_internet: Counter[bool] = Counter()
    for file_name in trajectory_files:
        settings = _read_settings(bundle, file_name)
        hours = _time_limit_hours(settings)
        if hours is not None:
            task_count_by_hours[hours] += 1
        internet = _has_internet(settings)
        if internet is not None:
            task_count_by_internet[internet] += 1
    return replace(
        manifest,
        time_limit_hours=_choose_time_limit(manifest.time_limit_hours, task_count_by_hours, warnings),
        internet=_choose_internet(manifest.internet, task_count_by_internet, warnings),
    )


def _read_settings(bundle: Bundle, file_name: str) -> _SettingsJson:
    """Returns a trajectory's `info.config`. A file that is unusable or of another format has no settings."""
    if file_name.endswith(".jsonl"):
        return _SettingsJson()
    can_read_whole = bundle.files[file_name].size <= min(_MAX_WHOLE_FILE_BYTES, bundle.limits.parsed_bytes)
    try:
        info = _info_before_messages(bundle, file_name)
        if info is None and can_read_whole:
            info = _decode_info(bundle.read(file_name))
    except (FileNotFoundError, ZstdError):
        # A stored trajectory that is lost or damaged does not affect the run's scores.
        return _SettingsJson()
    return info.config if info and info.config else _SettingsJson()


def _info_before_messages(bundle: Bundle, file_name: str) -> _InfoJson | None:
    """Decodes only the part of a trajectory before its messages, which are nearly all of the file."""
    with bundle.open(file_name) as blob:
        start = read_blob_start(blob, _BYTES_SEARCHED_FOR_SETTINGS)
    messages_key = _MESSAGES_KEY.search(start)
    if messages_key is None:
        return None
    return _decode_info(start[: messages_key.start()] + b"}")


def _decode_info(data: bytes) -> _InfoJson | None:
    try:
        return load_json(data, "trajectory", _TrajectoryJson).info
    except LeaderboardError:
        return None


def stated_time_limit_seconds(config: bytes) -> float | None:
    """Returns the time limit in one trajectory's `info.config`.

    If the sections `agent` and `reveng` both state a limit, the shorter one is returned.
    """
    try:
        settings = load_json(config, "config", _SettingsJson)
    except LeaderboardError:
        return None
    return min(_time_limits_in_seconds(settings), default=None)


def _time_limits_in_seconds(settings: _SettingsJson) -> list[float]:
    values = [section.wall_time_limit_seconds for section in (settings.agent, settings.reveng) if section]
    values = [float(value) if _is_quoted_number(value) else value for value in values]
    # A limit of 0 counts as not stated. mini-SWE-agent writes 0 if it enforces no limit itself, but the
    # script that started the agent may still have enforced one.
    return [value for value in values if type(value) in (int, float) and 1 <= value <= _MAX_LIMIT_SECONDS]


def _time_limit_hours(settings: _SettingsJson) -> float | None:
    limits = _time_limits_in_seconds(settings)
    if not limits:
        return None
    limits_in_hours = [round(seconds / _SECONDS_PER_HOUR, _HOUR_DECIMALS) for seconds in limits]
    return highest_departure_or_standard("time_limit_hours", limits_in_hours)


def _is_quoted_number(value: object) -> bool:
    """Returns whether the value is a string such as "3600", as when the agent's YAML quoted the number."""
    return isinstance(value, str) and value.replace(".", "", 1).isdecimal()


def _has_internet(settings: _SettingsJson) -> bool | None:
    if settings.reveng and isinstance(settings.reveng.no_internet, bool):
        return not settings.reveng.no_internet
    if settings.environment and _turns_network_off(settings.environment.run_args):
        return False
    # A container that has a network may still be behind a firewall, so its access is unknown.
    return None


def _turns_network_off(docker_arguments: object) -> bool:
    if not isinstance(docker_arguments, list):
        return False
    words = [word for argument in docker_arguments for word in str(argument).split("=")]
    return any(flag in _DOCKER_NETWORK_FLAGS and value == "none" for flag, value in pairwise(words))


def _choose_time_limit(
    manifest_hours: float | None, task_count_by_hours: Counter[float], warnings: list[str]
) -> float | None:
    if not task_count_by_hours:
        return manifest_hours
    trajectory_hours = highest_departure_or_standard("time_limit_hours", task_count_by_hours)
    if len(task_count_by_hours) > 1:
        phrases = [
            f"a {hours:g}-hour limit on {plural(task_count, 'task')}"
            for hours, task_count in sorted(task_count_by_hours.items(), reverse=True)
        ]
        warnings.append(
            f"The trajectories disagree: {first_few(phrases)}. The {trajectory_hours:g}-hour limit is taken."
        )
    if manifest_hours is None:
        return trajectory_hours
    if math.isclose(manifest_hours, trajectory_hours, abs_tol=_SAME_LIMIT_TOLERANCE_HOURS):
        return manifest_hours
    hours = highest_departure_or_standard("time_limit_hours", [manifest_hours, trajectory_hours])
    warnings.append(
        f"The manifest states a {manifest_hours:g}-hour limit, and the trajectories a "
        f"{trajectory_hours:g}-hour limit. The {hours:g}-hour limit is taken."
    )
    return hours


def _choose_internet(
    manifest_internet: bool | None, task_count_by_internet: Counter[bool], warnings: list[str]
) -> bool | None:
    if not task_count_by_internet:
        return manifest_internet
    trajectory_internet = True in task_count_by_internet
    if len(task_count_by_internet) > 1:
        warnings.append(
            f"The trajectories disagree: internet access on {plural(task_count_by_internet[True], 'task')}, "
            f"and none on {task_count_by_internet[False]:,}. The run counts as having had it."
        )
    if manifest_internet in (None, trajectory_internet):
        return trajectory_internet
    if manifest_internet:
        contradiction = "The manifest states internet access, and the trajectories state none."
    else:
        contradiction = "The manifest states no internet access, and the trajectories state that there was."
    warnings.append(f"{contradiction} The run counts as having had it.")
    return True
