"""Reads what an agent did on a task. Each format has a module, and all of them give the same records."""

from leaderboard.formats.trajectories.reader import read_trajectory
from leaderboard.formats.trajectories.records import Action, Step, ToolKind, Trajectory

__all__ = ["Action", "Step", "ToolKind", "Trajectory", "read_trajectory"]
