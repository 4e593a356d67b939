"""Sums up a trajectory as a "strip": a row of cells that shows what the agent did from start to end.

A cell covers one or more steps, and has their commonest class of command, such as reading or probing.
"""

import math
from collections import Counter
from dataclasses import dataclass

from leaderboard.behaviour.classes import CommandClass
from leaderboard.queries.trajectories.loading import LoadedTrajectory
from leaderboard.queries.trajectories.steps import command_classes

# In a trajectory with more steps than this, each cell stands for several.
MAX_CELLS = 150


@dataclass(frozen=True, kw_only=True)
class Cell:
    first_step: int
    last_step: int
    # This is the commonest class among the steps' commands, or None if they have no command.
    command_class: CommandClass | None

    @property
    def description(self) -> str:
        steps = f"Steps {self.first_step} to {self.last_step}"
        if self.first_step == self.last_step:
            steps = f"Step {self.first_step}"
        return f"{steps}: {self.command_class.label if self.command_class else 'No command'}"


def overview_strip_of(loaded: LoadedTrajectory) -> list[Cell]:
    steps = loaded.trajectory.steps
    steps_per_cell = max(1, math.ceil(len(steps) / MAX_CELLS))
    cells = []
    for start in range(0, len(steps), steps_per_cell):
        cell_steps = steps[start : start + steps_per_cell]
        counts = Counter[CommandClass]()
        for step in cell_steps:
            counts.update(filter(None, command_classes(step, loaded)))
        cells.append(
            Cell(
                first_step=cell_steps[0].number,
                last_step=cell_steps[-1].number,
                command_class=max(counts, key=counts.__getitem__, default=None),
            )
        )
    return cells
