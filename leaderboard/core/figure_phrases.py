"""Describes a run's figures in a phrase, for use outside the run's page: in the feed or a link's preview."""

from leaderboard.core.display import dollars, percent, plural
from leaderboard.core.figures import Figures


def describe_scores(figures: Figures) -> str:
    scores = f"Resolved {percent(figures.resolved)}, Almost {percent(figures.almost)}"
    if figures.pass_rate is not None:
        scores += f", pass rate {percent(figures.pass_rate)}"
    return scores


def describe_scores_and_cost(figures: Figures, task_count: int) -> str:
    if figures.cost_per_task is None:
        return describe_scores(figures)
    description = f"{describe_scores(figures)}, at {dollars(figures.cost_per_task)} a task"
    # The cost per task is the sum of the known costs divided by the number of the board's tasks. A run that
    # has no cost for some tasks therefore looks cheaper than it was, and the reader is told so.
    if figures.tasks_with_cost and figures.tasks_with_cost < task_count:
        description += f" (cost known for {figures.tasks_with_cost} of {plural(task_count, 'task')})"
    return description
