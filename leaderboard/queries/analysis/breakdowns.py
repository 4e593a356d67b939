"""Breaks each row's figures down by groups of tasks, and lists them with the models' release dates."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

import numpy as np
from django.db.models import Count, Q, Sum

from leaderboard.core.figures import MIN_ALMOST_SCORE, MIN_RESOLVED_SCORE
from leaderboard.core.languages import language_name
from leaderboard.models import Board, Task
from leaderboard.models.tasks import DIFFICULTIES, UNRATED
from leaderboard.queries.analysis.left_out import (
    LeftOutReason,
    LeftOutRow,
    headline_rows_of_larger_boards,
    leave_out,
    partial_runs,
    rows_without_task_scores,
)
from leaderboard.queries.analysis.matrix import (
    PerTaskFigures,
    RowLabel,
    ScoreFigures,
    ScoreMatrix,
    score_matrix,
)
from leaderboard.queries.caching import cached
from leaderboard.queries.standings import standings
from leaderboard.queries.tasks import scored_results_on

# This maps the slug of each ranked row's configuration to that row's label.
_RowLabels = dict[str, RowLabel]


@dataclass(frozen=True)
class GroupFigures:
    """One row's figures over one group of tasks. `tasks` is the size of the group."""

    tasks: int
    figures: ScoreFigures


@dataclass(frozen=True)
class RowBreakdown:
    """One row's figures in each group of tasks, by the name of the group."""

    who: RowLabel
    groups: dict[str, GroupFigures]


@dataclass(frozen=True)
class Breakdown:
    """Each row's figures under one grouping of the tasks. `groups` names the groups, in display order."""

    groups: list[str]
    # These are the board's rows, not results on single tasks. The API uses this name as a key.
    results: list[RowBreakdown]


@dataclass(frozen=True)
class RowAtRelease:
    """One row's figures, with the date on which its model was released."""

    who: RowLabel
    date: date
    resolved: float
    almost: float
    pass_rate: float | None


@dataclass(frozen=True)
class Breakdowns:
    """The rows' figures by groups of tasks, and by their models' release dates.

    `language` and `difficulty` group tasks by what the catalogue says of the original program.

    `written_in` groups them by the programming language that the agent chose for its solution, so its groups
    differ from row to row.

    `left_out` has the rows that are in none of these three breakdowns. `left_out_of_written_in` has the
    further rows that are missing from `written_in` alone, because their results state no language.
    `left_out_of_releases` has every row that is not in `releases`.
    """

    language: Breakdown
    difficulty: Breakdown
    written_in: Breakdown
    releases: list[RowAtRelease]
    left_out: list[LeftOutRow]
    left_out_of_written_in: list[LeftOutRow]
    left_out_of_releases: list[LeftOutRow]


class _RowsByTask:
    """The ranked rows' figures on each task, as one array, from which any grouping is quick to work out."""

    def __init__(self, matrix: ScoreMatrix, labels: _RowLabels) -> None:
        self._labels = [labels[row.configuration.slug] for row in matrix.ranked_rows]
        figures = [PerTaskFigures.from_scores(matrix.scores_of(row.run_ids)) for row in matrix.ranked_rows]
        # The array is indexed by row, then by Resolved, Almost and pass rate, and then by task.
        self._figures = np.array(figures).reshape(-1, len(PerTaskFigures._fields), len(matrix.tasks))

    def grouped(self, group_of_each_task: Sequence[str], groups: list[str]) -> Breakdown:
        """Returns each row's figures in each group.

        `group_of_each_task` has a group's name for each of the matrix's tasks, in the same order, such as
        ["Go", "C", "Go"]. `groups` has each name once, in display order.
        """
        row_breakdowns = [RowBreakdown(who=label, groups={}) for label in self._labels]
        for group in groups:
            columns = [column for column, name in enumerate(group_of_each_task) if name == group]
            percents = 100 * self._figures.take(columns, axis=2).mean(axis=2)
            for row, (resolved, almost, pass_rate) in zip(row_breakdowns, percents.tolist(), strict=True):
                figures = ScoreFigures(resolved=resolved, almost=almost, pass_rate=pass_rate)
                row.groups[group] = GroupFigures(tasks=len(columns), figures=figures)
        return Breakdown(groups=groups, results=row_breakdowns)


def breakdowns(board: Board) -> Breakdowns:
    return cached(f"breakdowns {board.slug}", lambda: _compute_breakdowns(board))


def _compute_breakdowns(board: Board) -> Breakdowns:
    matrix = score_matrix(board)
    labels = {row.configuration.slug: RowLabel.from_row(row, board) for row in standings(board).ranked_rows}
    written_in = _by_solution_language(matrix, labels)
    rows_by_task = _RowsByTask(matrix, labels)
    rows_with_language = written_in.results
    slugs_with_language = {row.who.configuration for row in rows_with_language}
    rows_without_language = [
        row for row in matrix.ranked_rows if row.configuration.slug not in slugs_with_language
    ]
    rows_without_date = [row for row in standings(board).ranked_rows if not row.configuration.release_date]
    return Breakdowns(
        language=_by_original_language(matrix.tasks, rows_by_task),
        difficulty=_by_difficulty(matrix.tasks, rows_by_task),
        written_in=written_in,
        releases=_releases(board, labels),
        left_out=rows_without_task_scores(board) + partial_runs(board),
        left_out_of_written_in=leave_out(rows_without_language, board, LeftOutReason.NO_SOLUTION_LANGUAGE),
        left_out_of_releases=[
            *leave_out(rows_without_date, board, LeftOutReason.NO_RELEASE_DATE),
            *headline_rows_of_larger_boards(board),
            *partial_runs(board),
        ],
    )


def _by_original_language(tasks: list[Task], rows: _RowsByTask) -> Breakdown:
    languages = [language_name(task.language) or "Unknown" for task in tasks]
    return rows.grouped(group_of_each_task=languages, groups=_largest_first(Counter(languages)))


def _by_difficulty(tasks: list[Task], rows: _RowsByTask) -> Breakdown:
    difficulties = [task.difficulty or UNRATED for task in tasks]
    standard_groups = [difficulty for difficulty in DIFFICULTIES if difficulty in difficulties]
    other_groups = sorted(set(difficulties).difference(DIFFICULTIES))
    return rows.grouped(group_of_each_task=difficulties, groups=standard_groups + other_groups)


class _ScoreTotals(NamedTuple):
    """The totals of some task scores: their number, how many reach Resolved and Almost, and their sum."""

    score_count: int
    resolved: int
    almost: int
    score_sum: float


def _by_solution_language(matrix: ScoreMatrix, labels: _RowLabels) -> Breakdown:
    """Groups each row's scores by the language that the agent wrote in, where the result states one."""
    totals_by_revision = _load_totals_by_solution_language(matrix)
    solution_counts: Counter[str] = Counter()
    row_breakdowns = []
    for row in matrix.ranked_rows:
        totals_by_language = defaultdict(list)
        for scored_run in row.scored_runs:
            for language, totals in totals_by_revision.get(scored_run.run.revision_id, []):
                totals_by_language[language].append(totals)
                solution_counts[language] += totals.score_count
        if totals_by_language:
            figures_by_group = {
                language: _group_figures(totals_of_runs, run_count=len(row.run_ids))
                for language, totals_of_runs in totals_by_language.items()
            }
            row_breakdowns.append(RowBreakdown(who=labels[row.configuration.slug], groups=figures_by_group))
    return Breakdown(groups=_largest_first(solution_counts), results=row_breakdowns)


def _load_totals_by_solution_language(matrix: ScoreMatrix) -> dict[int, list[tuple[str, _ScoreTotals]]]:
    """Returns, for each revision, the languages that the agent wrote in, with the totals of their scores."""
    # A run that is borrowed from a larger board has results on other tasks too. Excluding those tasks is
    # quicker than looking up each of this board's.
    other_tasks = Task.objects.exclude(boards=matrix.board)
    results = scored_results_on(matrix.board).exclude(task__in=other_tasks).exclude(language="")
    groups = (
        results.order_by("revision_id", "language")
        .values_list("revision", "language")
        .annotate(
            score_count=Count("score"),
            resolved=Count("score", filter=Q(score__gte=MIN_RESOLVED_SCORE)),
            almost=Count("score", filter=Q(score__gte=MIN_ALMOST_SCORE)),
            score_sum=Sum("score"),
        )
    )
    totals_by_revision = defaultdict(list)
    for revision_id, language, *totals in groups:
        totals_by_revision[revision_id].append((language_name(language), _ScoreTotals(*totals)))
    return totals_by_revision


def _group_figures(totals_of_runs: list[_ScoreTotals], run_count: int) -> GroupFigures:
    """Returns a row's figures in one language, from the totals that each of its runs has in that language.

    The group's size is a mean: if two runs wrote 10 and 20 solutions in Go, the group has 15 tasks.
    """
    score_count, resolved, almost, score_sum = map(sum, zip(*totals_of_runs, strict=True))
    figures = ScoreFigures(
        resolved=100 * (resolved / score_count),
        almost=100 * (almost / score_count),
        pass_rate=100 * (score_sum / score_count),
    )
    return GroupFigures(tasks=round(score_count / run_count), figures=figures)


def _largest_first(group_sizes: Counter[str]) -> list[str]:
    return sorted(group_sizes, key=lambda group: (-group_sizes[group], group))


def _releases(board: Board, labels: _RowLabels) -> list[RowAtRelease]:
    return [
        RowAtRelease(
            who=labels[row.configuration.slug],
            date=row.configuration.release_date,
            resolved=row.figures.resolved,
            almost=row.figures.almost,
            pass_rate=row.figures.pass_rate,
        )
        for row in standings(board).ranked_rows
        if row.configuration.release_date
    ]
