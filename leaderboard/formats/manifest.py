"""Reads submission.yaml and pointer.yaml. The submitter's contact details are never read."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import Any

from leaderboard.core.display import shortened
from leaderboard.core.errors import LeaderboardError
from leaderboard.core.names import MAX_LENGTH, is_web_address, one_line
from leaderboard.formats.layout import MANIFEST_FILE, POINTER_FILE

# ProgramBench requires some keys of a manifest, such as the provider. If the site does not know the value of
# one, an export writes this text instead. An import reads it as blank.
NOT_STATED = "not stated"

# ProgramBench's template for a manifest has TODO wherever the submitter is to fill something in.
_BLANK_VALUE = re.compile(rf"|~|null|{NOT_STATED}|todo(\W.*)?", re.IGNORECASE)
_NUMBER = re.compile(r"[0-9]{1,6}(\.[0-9]+)?")
_DATE_WITH_OPTIONAL_TIME = re.compile(r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)([T ].*)?")
_MAX_URL_LENGTH = 500
_MAX_VALUE_LENGTH_IN_ERROR = 40
_BOOLEAN_BY_WORD = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


@dataclass(frozen=True)
class Manifest:
    """What submission.yaml and pointer.yaml say about a run. A missing value is blank or None."""

    submission_id: str = ""
    model: str = ""
    provider: str = ""
    effort: str = ""
    agent: str = ""
    agent_version: str = ""
    submitter: str = ""
    release_date: date | None = None
    open_weights: bool | None = None
    time_limit_hours: float | None = None
    attempts: int | None = None
    custom_prompt: bool | None = None
    internet: bool | None = None
    test_feedback: bool | None = None
    programbench_version: str = ""
    cost_is_estimate: bool | None = None
    # These two come from pointer.yaml. They name the repository and the commit that the run came from.
    source_url: str = ""
    source_commit: str = ""
    # An export of a simulated run sets `simulated`, so that it cannot be imported again as a real one.
    simulated: bool | None = None
    # A table may hold several repeated runs of one configuration, which are called rollouts. For such a run,
    # `sibling_hashes` identifies the other rollouts, by the `Submission.content_hash` of each.
    sibling_hashes: tuple[str, ...] = ()


def read_manifest(
    manifest_yaml: dict[str, Any], pointer_yaml: dict[str, Any], warnings: list[str]
) -> Manifest:
    """Builds a manifest from the parsed submission.yaml and pointer.yaml, and appends to `warnings`.

    If any values are invalid, it raises one error that lists them all.
    """
    fields = _FieldReader(manifest_yaml, MANIFEST_FILE, warnings)
    pointer_fields = _FieldReader(pointer_yaml, POINTER_FILE, warnings)
    manifest = Manifest(
        submission_id=fields.text("submission_id") or pointer_fields.text("submission_id"),
        model=fields.text("system.model"),
        provider=fields.text("system.provider"),
        effort=fields.text("system.effort"),
        agent=fields.text("system.agent"),
        agent_version=fields.text("system.agent_version"),
        submitter=fields.text("submitter.name"),
        release_date=fields.calendar_date("system.release_date"),
        open_weights=fields.boolean("system.is_os_model"),
        time_limit_hours=fields.number("setup.time_limit_hours"),
        attempts=fields.positive_whole_number("setup.attempts"),
        custom_prompt=fields.boolean("setup.custom_prompt"),
        internet=fields.boolean("setup.internet"),
        test_feedback=fields.boolean("setup.test_feedback"),
        programbench_version=fields.text("eval.programbench_version"),
        cost_is_estimate=fields.boolean("eval.cost_is_estimate"),
        source_url=pointer_fields.url("source"),
        source_commit=pointer_fields.text("commit"),
        simulated=fields.boolean("simulated"),
    )
    problems = fields.problems + pointer_fields.problems
    if problems:
        raise LeaderboardError(*problems)
    return manifest


class _FieldReader:
    """Reads YAML values by dotted key. An invalid value is added to `problems` and read as blank."""

    def __init__(self, document: dict[str, Any], file_name: str, warnings: list[str]) -> None:
        self.document = document
        self.file_name = file_name
        self.warnings = warnings
        self.problems: list[str] = []

    def text(self, key: str, max_length: int = MAX_LENGTH) -> str:
        section_name, _, name = key.rpartition(".")
        value = self._section(section_name).get(name, "")
        if not isinstance(value, str):
            self.problems.append(f"{self.file_name}: {key} should be text, not a list or a block.")
            return ""
        text = one_line(value)
        if len(text) > max_length:
            self.problems.append(f"{self.file_name}: {key} is over {max_length} characters long.")
            return ""
        return "" if _BLANK_VALUE.fullmatch(text) else text

    def boolean(self, key: str) -> bool | None:
        text = self.text(key)
        if text.lower() in _BOOLEAN_BY_WORD:
            return _BOOLEAN_BY_WORD[text.lower()]
        self._add_problem_unless_blank(key, text, expected="true or false")
        return None

    def number(self, key: str) -> float | None:
        text = self.text(key)
        if _NUMBER.fullmatch(text):
            return float(text)
        self._add_problem_unless_blank(key, text, expected="a number")
        return None

    def positive_whole_number(self, key: str) -> int | None:
        """Reads a number as the nearest whole number from 1 up, and warns if that changes it."""
        number = self.number(key)
        if number is None:
            return None
        whole_number = max(round(number), 1)
        if whole_number != number:
            self.warnings.append(f"{self.file_name}: {key} is {number:g}, and is read as {whole_number}.")
        return whole_number

    def calendar_date(self, key: str) -> date | None:
        text = self.text(key)
        match = _DATE_WITH_OPTIONAL_TIME.fullmatch(text)
        if match:
            # An impossible date, such as 30 February, falls through and is refused below.
            with suppress(ValueError):
                return date(year=int(match["year"]), month=int(match["month"]), day=int(match["day"]))
        self._add_problem_unless_blank(key, text, expected="a date written as YYYY-MM-DD")
        return None

    def url(self, key: str) -> str:
        text = self.text(key, _MAX_URL_LENGTH)
        if not text or is_web_address(text):
            return text
        self.warnings.append(
            f"{self.file_name}: {key} is not a plain http or https address, so it is left out."
        )
        return ""

    def _section(self, name: str) -> dict[str, Any]:
        """Returns the block of keys under a name such as `setup`, or the whole document if `name` is ""."""
        section = self.document.get(name, "") if name else self.document
        if isinstance(section, dict):
            return section
        is_blank = not section or (isinstance(section, str) and _BLANK_VALUE.fullmatch(section))
        warning = f"{self.file_name}: {name} should be a block of keys and values, so it is left out."
        if not is_blank and warning not in self.warnings:
            self.warnings.append(warning)
        return {}

    def _add_problem_unless_blank(self, key: str, text: str, *, expected: str) -> None:
        if text:
            short_text = shortened(text, _MAX_VALUE_LENGTH_IN_ERROR)
            self.problems.append(f"{self.file_name}: {key} is {short_text!r}, but should be {expected}.")
