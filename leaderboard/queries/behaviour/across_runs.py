"""Sets the behaviour of runs side by side: all of a board's runs, or two runs on the tasks that they share.

A signal is one measure of an agent's behaviour, such as how often it ran the original program.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from leaderboard.models import Board, Run
from leaderboard.queries.analysis.matrix import RowLabel
from leaderboard.queries.behaviour.analysed_files import has_files_to_analyse, ids_of_runs_with_files
from leaderboard.queries.behaviour.of_run import median_calls, median_minutes
from leaderboard.queries.behaviour.signals import Signal, signals_from_files
from leaderboard.queries.behaviour.task_facts import TaskFacts, load_run_analyses, task_facts_of_runs
from leaderboard.queries.caching import cached
from leaderboard.queries.links import run_route_url
from leaderboard.queries.runs import run_rows


@dataclass(frozen=True)
class BehaviourFigures:
    """How one run's agent behaved.

    `trajectories` and `solutions` are the numbers of analysed files that the figures come from.
    `median_calls` and `median_minutes` are the medians, over tasks, of its model calls and of its time.
    """

    trajectories: int
    solutions: int
    median_calls: float | None
    median_minutes: float | None
    signals: list[Signal]

    @property
    def signal_by_name(self) -> dict[str, Signal]:
        return {signal.name: signal for signal in self.signals}


@dataclass(frozen=True)
class BehaviourRow:
    who: RowLabel
    # This is the address of the run's own page on its behaviour.
    page: str
    figures: BehaviourFigures


@dataclass(frozen=True)
class BoardBehaviour:
    """The behaviour of a board's runs.

    `results` has the runs with an analysed trajectory or solution, in the order of the ranking. The other
    runs are only counted.
    """

    results: list[BehaviourRow]
    runs_without_files: int
    # This many runs have trajectories or solutions, but all of those await analysis or could not be read.
    runs_not_analysed: int


@dataclass(frozen=True)
class PairedBehaviour:
    a: BehaviourFigures
    b: BehaviourFigures

    @property
    def known_signals(self) -> list[tuple[Signal, Signal]]:
        """Returns each signal of run a with that of run b, except the signals that are known for neither."""
        pairs = zip(self.a.signals, self.b.signals, strict=True)
        return [(of_a, of_b) for of_a, of_b in pairs if of_a.tasks or of_b.tasks]


def board_behaviour(board: Board) -> BoardBehaviour:
    return cached(f"behaviour of runs {board.slug}", lambda: _sum_up_each_run(board))


def _sum_up_each_run(board: Board) -> BoardBehaviour:
    rows = run_rows(board)
    run_ids_with_files = ids_of_runs_with_files(board)
    rows_with_files = [row for row in rows if row.run_ids[0] in run_ids_with_files]
    runs = [row.scored_runs[0].run for row in rows_with_files]
    figures_by_run = {run.id: _figures_of(tasks) for run, tasks in task_facts_of_runs(runs, board)}
    results = []
    for row, run in zip(rows_with_files, runs, strict=True):
        figures = figures_by_run.get(run.id)
        if figures and (figures.trajectories or figures.solutions):
            page = run_route_url("run-behaviour", run, board.slug)
            results.append(BehaviourRow(who=RowLabel.from_row(row, board), page=page, figures=figures))
    return BoardBehaviour(
        results=results,
        runs_without_files=len(rows) - len(rows_with_files),
        runs_not_analysed=len(rows_with_files) - len(results),
    )


def paired_behaviour(run_a: Run, run_b: Run, board: Board) -> PairedBehaviour | None:
    """Returns the figures of two runs, or None if they have no trajectories or solutions to compare.

    A task's trajectory or solution is used only if both runs have one, so that the figures are comparable.
    """
    if not has_files_to_analyse(run_a, board) or not has_files_to_analyse(run_b, board):
        return None
    tasks_of_a = load_run_analyses(run_a, board).tasks
    tasks_of_b = load_run_analyses(run_b, board).tasks
    a = _figures_of(_with_shared_files(tasks_of_a, tasks_of_b))
    b = _figures_of(_with_shared_files(tasks_of_b, tasks_of_a))
    return PairedBehaviour(a=a, b=b) if a.trajectories or a.solutions else None


def _with_shared_files(tasks: Sequence[TaskFacts], other_tasks: Sequence[TaskFacts]) -> list[TaskFacts]:
    """Returns a copy of one run's `tasks`, without the files that the other run lacks.

    A task keeps its trajectory only if the same task in `other_tasks` has one. The same goes for `shape`,
    which is what is known of the task's solution.
    """
    other_facts_by_task = {facts.task.id: facts for facts in other_tasks}
    return [
        replace(
            facts,
            trajectory=facts.trajectory if other_facts_by_task[facts.task.id].trajectory else None,
            shape=facts.shape if other_facts_by_task[facts.task.id].shape else None,
        )
        for facts in tasks
    ]


def _figures_of(tasks: Sequence[TaskFacts]) -> BehaviourFigures:
    summaries = [facts.trajectory for facts in tasks if facts.trajectory]
    return BehaviourFigures(
        trajectories=len(summaries),
        solutions=sum(facts.shape is not None for facts in tasks),
        median_calls=median_calls(summaries),
        median_minutes=median_minutes(summaries),
        signals=signals_from_files(tasks),
    )
