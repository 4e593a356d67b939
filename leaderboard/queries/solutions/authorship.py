"""Finds the steps of a trajectory that wrote a solution's file, and which of them wrote each line."""

import re
from dataclasses import dataclass

from leaderboard.behaviour.classes import classify_commands
from leaderboard.behaviour.commands import WORKSPACE
from leaderboard.formats.secrets import without_keys_or_control_codes
from leaderboard.formats.trajectories import Trajectory
from leaderboard.models import Run, Task
from leaderboard.queries.lookups import NotFoundError
from leaderboard.queries.trajectories.loading import load_trajectory, result_with_trajectory

# A line shorter than this, such as `}` or `else:`, occurs in too many steps to tell which of them wrote it.
_MIN_DISTINCTIVE_LINE_LENGTH = 10
# When an agent edits a file with a script, the new lines are inside one of the script's string literals. So
# triple quotes, and the two characters `\n`, also mark where a line starts or ends.
_LINE_BOUNDARY_IN_STRING = re.compile(r"'''|\"\"\"|\\n")


@dataclass(frozen=True)
class Authorship:
    """The steps of a trajectory that wrote or edited one file."""

    # Each step's number maps to the lines that its commands may have put in the file, without their
    # indentation. The earliest step comes first.
    lines_by_step: dict[int, set[str]]

    def step_of_each(self, lines: list[str]) -> list[int | None]:
        """Returns for each line the number of the first step that wrote it, or None if no step did.

        A short line, such as `}`, gets the step of the line above it, or else of the line below it, provided
        that this step's lines include the short line's text.
        """
        first_step_by_text: dict[str, int] = {}
        for step, step_lines in reversed(self.lines_by_step.items()):
            first_step_by_text.update(dict.fromkeys(step_lines, step))

        texts = [line.strip() for line in lines]
        steps = [
            first_step_by_text.get(text) if len(text) >= _MIN_DISTINCTIVE_LINE_LENGTH else None
            for text in texts
        ]
        # Short lines take their steps in two passes: from the line above, and then from the line below.
        downwards = range(len(texts))
        for positions in (downwards, reversed(downwards)):
            neighbours_step = None
            for position in positions:
                text = texts[position]
                awaits_step = steps[position] is None and len(text) < _MIN_DISTINCTIVE_LINE_LENGTH
                if (
                    awaits_step
                    and neighbours_step is not None
                    and text in self.lines_by_step[neighbours_step]
                ):
                    steps[position] = neighbours_step
                neighbours_step = steps[position]
        return steps


def authorship_of(run: Run, task: Task, path: str, wrapper_folder: str) -> Authorship:
    """Returns the steps that wrote a solution's file. There are none without a readable trajectory.

    `wrapper_folder` is a folder that holds every file in the solution's archive, such as `src/`, or else "".
    """
    try:
        trajectory = load_trajectory(result_with_trajectory(run, task).trajectory_blob).trajectory
    except NotFoundError:
        trajectory = Trajectory()
    return authorship_in(trajectory, path, wrapper_folder)


def authorship_in(trajectory: Trajectory, path: str, wrapper_folder: str = "") -> Authorship:
    # The wrapper folder may have been added in packing, or may have been in the workspace. So the path is
    # tried with and without it.
    workspace_paths = {f"{WORKSPACE}/{path}", f"{WORKSPACE}/{path.removeprefix(wrapper_folder)}"}
    lines_by_step: dict[int, set[str]] = {}
    for command in classify_commands(trajectory):
        for write in command.effects.writes:
            if write.path in workspace_paths:
                # Every step's set starts with "", so that a blank line can take its neighbour's step.
                lines_by_step.setdefault(command.step, {""}).update(_lines_in(write.text))
    return Authorship(lines_by_step)


def _lines_in(text: str) -> set[str]:
    """Returns every line that the text may put in a file, without its indentation."""
    lines = set()
    # API keys are masked in the solution's lines, so they are masked here too, or the lines would not match.
    for line in without_keys_or_control_codes(text).split("\n"):
        lines.add(line.strip())
        # A patch puts a plus before each line that it adds.
        lines.add(line.removeprefix("+").strip())
        lines.update(piece.strip() for piece in _LINE_BOUNDARY_IN_STRING.split(line))
    return lines
