"""The recorded answers that were wrong, and that today's code deliberately gives differently."""

import re
from typing import NamedTuple


class CorrectedAnswer(NamedTuple):
    # This is the release whose recording has the wrong answer.
    commit: str
    # This regular expression must match the whole line that `differences` gives, with the new value.
    difference: str
    reason: str
    # A change to today's date does not show on the day of the recording, so the test cannot require it.
    is_required: bool = True

    def explains(self, difference):
        return re.fullmatch(self.difference, difference) is not None


CORRECTED_ANSWERS: list[CorrectedAnswer] = [
    CorrectedAnswer(
        commit="21b558a",
        difference=r".*/export\.zip\]\[body\]\[[^]]*/submission\.yaml\]\[setup\] is gone",
        reason="An export stated a standard set-up that the run's files never stated.",
    ),
    CorrectedAnswer(
        commit="21b558a",
        difference=r".*official.*\[results\]\[[3-6]\]\[departures\] had 0 items, and has 1",
        reason="The top three published rows had 48 hours a task, and were not marked.",
    ),
    CorrectedAnswer(
        commit="21b558a",
        difference=r".*official.*\[results\]\[\d+\]\[setup\]\[time_limit_hours\] was None, and is (48|6)\.0",
        reason="The time limits of the seven published rows in time-limits.csv were missing.",
    ),
    CorrectedAnswer(
        commit="21b558a",
        difference=r".*/history/\]\[body\](\[count\] was 47, and is 50|\[results\] had 47 items, and has 50)",
        reason="The history gains an entry for each of the three rows that the upgrade marks.",
    ),
    CorrectedAnswer(
        commit="21b558a",
        difference=r".*/leaderboard\.json\]\[body\]\[updated\] was '2026-12-25', and is '\d{4}-\d\d-\d\d'",
        reason="Those entries are dated the day of the upgrade, and an export gives the latest entry's date.",
        is_required=False,
    ),
    CorrectedAnswer(
        commit="21b558a",
        difference=r".*/compare/.*\[verdict\] was '.*could be chance\.', and is '.*too few tasks to tell\.'",
        reason="A comparison on four tasks said that the gaps could be chance, where no gap could be clear.",
    ),
]


def unexplained(commit, differences, corrections=CORRECTED_ANSWERS):
    """Returns the differences that no correction names, and a line for each correction that names none."""
    corrections = [correction for correction in corrections if correction.commit == commit]
    lines = [
        difference
        for difference in differences
        if not any(correction.explains(difference) for correction in corrections)
    ]
    for correction in corrections:
        if correction.is_required and not any(map(correction.explains, differences)):
            lines.append(f"This correction is not made: {correction.reason}")
    return lines
