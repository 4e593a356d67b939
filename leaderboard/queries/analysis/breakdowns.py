"""A row's figures over groups of tasks."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np

from leaderboard.core.statistics import Floats
from leaderboard.models import Board
from leaderboard.models.tasks import DIFFICULTIES, UNRATED, language_name
from leaderboard.queries.analysis.matrix import Headlines, Matrix, Who, matrix
from leaderboard.queries.caching import cached
from leaderboard.queries.standings import standings
from leaderboard.queries.tasks import results_on


@dataclass(frozen=True)
class Group:
    tasks: int
    figures: Headlines


@dataclass(frozen=True)
class RowGroups:
    who: Who
    groups: dict[str, Group]


@dataclass(frozen=True)
class Breakdown:
    groups: list[str]
    results: list[RowGroups]


@dataclass(frozen=True)
class Release:
    who: Who
    date: date
    resolved: float
    almost: float
    pass_rate: float | None


@dataclass(frozen=True)
class Breakdowns:
    """`written_in` is by the language that the agent chose, so its groups are other tasks for each row."""

    language: Breakdown
    difficulty: Breakdown
    written_in: Breakdown
    releases: list[Release]


def breakdowns(board: Board) -> Breakdowns:
    return cached(f"breakdowns {board.slug}", lambda: _breakdowns(board))


def _breakdowns(board: Board) -> Breakdowns:
    found = matrix(board)
    languages = [language_name(task.language) or "Unknown" for task in found.tasks]
    levels = [task.difficulty or UNRATED for task in found.tasks]
    releases = [
        Release(Who.of(row, board), day, row.figures.resolved, row.figures.almost, row.figures.pass_rate)
        for row in standings(board).results
        if (day := row.configuration.release_date)
    ]
    return Breakdowns(
        _by_task(found, languages, sorted(set(languages), key=lambda name: (-languages.count(name), name))),
        _by_task(
            found,
            levels,
            [level for level in dict.fromkeys([*DIFFICULTIES, *sorted(levels)]) if level in levels],
        ),
        _by_solution(found),
        releases,
    )


def _group(scores: Floats, runs: int) -> Group:
    return Group(round(scores.size / runs), Headlines.of(scores))


def _by_task(found: Matrix, labels: Sequence[str], groups: list[str]) -> Breakdown:
    masks = {group: np.array(labels) == group for group in groups}
    results = [
        RowGroups(
            Who.of(row, found.board), {g: _group(scores[:, mask], len(scores)) for g, mask in masks.items()}
        )
        for row in found.rows
        for scores in [found.of(row.runs)]
    ]
    return Breakdown(groups, results)


def _by_solution(found: Matrix) -> Breakdown:
    written: dict[int, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    results = results_on(found.board).filter(task__in=found.tasks).exclude(language="")
    for revision, own in results.by_revision("language", "score"):
        for _, language, score in own:
            written[revision][language_name(language)].append(score or 0)
    rows, sizes = [], defaultdict[str, int](int)
    for row in found.rows:
        groups = defaultdict[str, list[float]](list)
        for scored_run in row.scored_runs:
            for language, scores in written[scored_run.run.revision_id].items():
                groups[language] += scores
                sizes[language] += len(scores)
        if groups:
            rows.append(
                RowGroups(
                    Who.of(row, found.board),
                    {g: _group(np.array(s), len(row.runs)) for g, s in groups.items()},
                )
            )
    return Breakdown(sorted(sizes, key=lambda name: (-sizes[name], name)), rows)
