"""Derives the content of a tests.json from a calibration, and keeps what its author wrote in the old one."""

import json
from collections.abc import Mapping
from typing import Any

from leaderboard.core.reasons import UNSPECIFIED
from leaderboard.core.suite import branch_of, under_other_root_folder
from scoring.calibration.observations import TestObservation

# In ProgramBench's format, each reason for ignoring a test has a `user` field that says who gave it. A
# calibration puts this name there. The next calibration replaces those reasons, and keeps the author's.
CALIBRATION_USER = "calibration"

JsonObject = dict[str, Any]


def encode(document: JsonObject) -> bytes:
    return (json.dumps(document, indent=2, ensure_ascii=False) + "\n").encode()


def calibrated_document(old_document: JsonObject, observations: Mapping[str, TestObservation]) -> JsonObject:
    """Returns the new tests.json. The keys of `observations` are `branch/test`.

    A branch that has no observations, such as an ignored one, stays as it was.
    """
    branches = dict(old_document["branches"])
    for branch in sorted(set(map(branch_of, observations))):
        branch_observations = {
            test.removeprefix(f"{branch}/"): observation
            for test, observation in observations.items()
            if branch_of(test) == branch
        }
        branches[branch] = _calibrated_branch(branches.get(branch, {}), branch_observations)
    return old_document | {"branches": branches}


def _calibrated_branch(old_branch: JsonObject, observations: Mapping[str, TestObservation]) -> JsonObject:
    entries_by_name: dict[str, JsonObject] = {}

    def ignore(entry: JsonObject) -> None:
        """Adds an entry for `ignored_tests`. If its test already has one, the two are merged."""
        earlier_entry = entries_by_name.get(entry["name"], {"reasons": []})
        all_reasons = earlier_entry["reasons"] + entry["reasons"]
        entries_by_name[entry["name"]] = (
            {"name": entry["name"]} | earlier_entry | entry | {"reasons": all_reasons}
        )

    for old_entry in old_branch.get("ignored_tests") or []:
        authors_reasons = _authors_reasons(old_entry)
        if authors_reasons:
            ignore(
                old_entry
                | {"name": _name_in_observations(old_entry["name"], observations), "reasons": authors_reasons}
            )
    for name, observation in observations.items():
        for reason in observation.reasons_to_ignore:
            ignore({"name": name, "reasons": [{"id": reason, "user": CALIBRATION_USER}]})

    ignored_tests = [entries_by_name[name] for name in sorted(entries_by_name)]
    defaults = {"ignored": False, "ignore_reason": ""}
    return defaults | old_branch | {"tests": list(observations), "ignored_tests": ignored_tests}


def _authors_reasons(entry: JsonObject) -> list[JsonObject]:
    """Returns the entry's reasons for ignoring its test, except those that a calibration gave."""
    # An author may ignore a test without giving a reason. It gets one here, because a later calibration stops
    # ignoring any test that has no reason from the author.
    reasons = entry.get("reasons") or [{"id": UNSPECIFIED}]
    return [reason for reason in reasons if reason.get("user") != CALIBRATION_USER]


def _name_in_observations(name: str, observations: Mapping[str, TestObservation]) -> str:
    """Returns the name in `observations` of a test that the old tests.json names.

    The two may differ as `tests.test_a` does from `eval.tests.test_a`, depending on pytest's root folder.
    """
    other_name = under_other_root_folder(name)
    return other_name if name not in observations and other_name in observations else name
