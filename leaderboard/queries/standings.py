"""Ranks a board's runs, with one row for each configuration."""

from collections import defaultdict
from collections.abc import Iterable, Set
from dataclasses import dataclass, replace

from leaderboard.core.evidence import Evidence, weakest
from leaderboard.core.figures import Figures
from leaderboard.core.flags import Finding
from leaderboard.core.ranking import ranking_key, ranks
from leaderboard.models import Board, Configuration, Ranks, Run, Strike
from leaderboard.models.consistent_reads import consistent_read
from leaderboard.queries.caching import cache_stamp, cached
from leaderboard.queries.scored_runs import ScoredRun, score_runs

# In a URL, `mean:<slug>` stands for the mean of a configuration's runs. It cannot be taken for a run's id,
# because no id has a colon.
MEAN_PREFIX = "mean:"


@dataclass(frozen=True)
class Row:
    """One line of a ranking: the ranked runs of one configuration, or else one partial run."""

    # A partial run has no rank.
    rank: int | None
    scored_runs: list[ScoredRun]
    # Each figure is the mean over the row's runs.
    figures: Figures

    @property
    def configuration(self) -> Configuration:
        return self.scored_runs[0].run.configuration

    @property
    def run_ids(self) -> list[str]:
        return [scored_run.run.id for scored_run in self.scored_runs]

    @property
    def is_draft(self) -> bool:
        """Whether the row is of a draft, in which case its rank is the one that it would take."""
        return self.scored_runs[0].run.draft is not None

    @property
    def id_in_urls(self) -> str:
        """The id of the row's run, or `mean:<configuration slug>` if it has several runs.

        The row's tick box on the ranking sends it as `?run=`, and a comparison takes it as `?a=` or `?b=`.
        """
        if len(self.scored_runs) > 1:
            return f"{MEAN_PREFIX}{self.configuration.slug}"
        return self.run_ids[0]

    @property
    def evidence(self) -> Evidence:
        return weakest(scored_run.run.evidence for scored_run in self.scored_runs)

    @property
    def home_board(self) -> Board:
        """The board that the row's runs belong to. If some are borrowed, it is the board that lends them."""
        for scored_run in self.scored_runs:
            if scored_run.borrowed:
                return scored_run.run.board
        return self.scored_runs[0].run.board

    @property
    def flags(self) -> list[Finding]:
        """The flags of all the row's runs, each once."""
        return list(dict.fromkeys(flag for scored_run in self.scored_runs for flag in scored_run.flags))

    @property
    def doubts(self) -> list[Finding]:
        """The flags that put the row's figures in doubt."""
        return [flag for flag in self.flags if flag.code.casts_doubt]

    @property
    def not_rescored(self) -> bool:
        """Whether a strike made on this site could not be applied to one of the row's runs.

        That happens when the run has no per-test outcomes for the struck test's task.
        """
        return any(scored_run.not_rescored for scored_run in self.scored_runs)

    @property
    def ranges(self) -> dict[str, tuple[float, float]] | None:
        """The lowest and highest Resolved, Almost and pass rate among the runs, or None for a single run."""
        if len(self.scored_runs) == 1:
            return None
        ranges = {}
        for name in ("resolved", "almost", "pass_rate"):
            if getattr(self.figures, name) is not None:
                values = [getattr(scored_run.figures, name) for scored_run in self.scored_runs]
                ranges[name] = (min(values), max(values))
        return ranges


@dataclass(frozen=True)
class Standings:
    board: Board
    task_count: int
    # The best row comes first.
    ranked_rows: list[Row]
    # `partial` has a row for each run that attempted too few tasks to be ranked.
    partial: list[Row]
    # On this many of the board's tests an admin has overruled the registry, by striking a test that it counts
    # or by counting one that it strikes.
    local_strike_count: int
    # If this is true, only the registry's strikes apply, as a reader asks with `?strikes=official`.
    without_local_strikes: bool

    @property
    def rows(self) -> list[Row]:
        return self.ranked_rows + self.partial

    @property
    def scored_runs(self) -> list[ScoredRun]:
        return [scored_run for row in self.rows for scored_run in row.scored_runs]

    @property
    def drafts(self) -> list[Run]:
        """The unpublished drafts that were added as rows for one viewer. The public standings have none."""
        return [row.scored_runs[0].run for row in self.rows if row.is_draft]


def standings(board: Board, without_local_strikes: bool = False) -> Standings:
    """Returns the board's ranking."""
    return cached(
        f"standings {board.slug} {without_local_strikes}",
        lambda: _compute_standings(board, without_local_strikes),
    )


def _compute_standings(board: Board, without_local_strikes: bool) -> Standings:
    scored_runs = score_runs(_runs_shown_on(board), board, without_local_strikes=without_local_strikes)
    task_count = board.tasks.count()
    return Standings(
        board=board,
        task_count=task_count,
        ranked_rows=ranked_rows(scored_runs, task_count),
        partial=_partial_rows(scored_runs, task_count),
        local_strike_count=count_local_strikes(board),
        without_local_strikes=without_local_strikes,
    )


def _runs_shown_on(board: Board) -> list[Run]:
    runs = list(Run.objects.shown_on(board).with_related_rows())
    # All runs of one board are given the same Board object, so that the cache pickles it only once.
    boards = {run.board_id: run.board for run in runs}
    for run in runs:
        run.board = boards[run.board_id]
    return runs


def ranked_rows(scored_runs: Iterable[ScoredRun], task_count: int) -> list[Row]:
    """Groups the runs that are not partial by their configuration, and ranks the groups, best first."""
    groups: dict[str, list[ScoredRun]] = defaultdict(list)
    for scored_run in scored_runs:
        if not scored_run.figures.is_partial(task_count):
            groups[scored_run.run.configuration_id].append(scored_run)
    means = [Figures.mean([scored_run.figures for scored_run in group]) for group in groups.values()]
    return best_first(
        Row(rank=rank, scored_runs=group, figures=mean)
        for rank, group, mean in zip(ranks(means), groups.values(), means, strict=True)
    )


def _partial_rows(scored_runs: Iterable[ScoredRun], task_count: int) -> list[Row]:
    """Returns a row for each partial run. A run with none of the board's tasks gets no row."""
    return best_first(
        Row(rank=None, scored_runs=[scored_run], figures=scored_run.figures)
        for scored_run in scored_runs
        if scored_run.figures.is_partial(task_count) and scored_run.figures.tasks_attempted
    )


def best_first(rows: Iterable[Row]) -> list[Row]:
    # The second sort is stable, so rows with equal figures stay in the order of their names.
    by_name = sorted(rows, key=lambda row: (str(row.configuration).casefold(), row.run_ids))
    return sorted(by_name, key=lambda row: ranking_key(row.figures), reverse=True)


def ranks_by_run(rows: Iterable[Row]) -> dict[str, int | None]:
    return {run_id: row.rank for row in rows for run_id in row.run_ids}


def one_row_per_run(rows: list[Row]) -> list[Row]:
    """Returns each run as a row of its own, with its configuration's rank."""
    return [
        Row(rank=row.rank, scored_runs=[scored_run], figures=scored_run.figures)
        for row in rows
        for scored_run in row.scored_runs
    ]


def count_local_strikes(board: Board) -> int:
    """Counts the board's tests that are struck here but not in the registry, or the other way round."""
    return Strike.objects.overruling_registry().filter(task__boards=board).count()


def rows_of(configuration: Configuration, board: Board) -> list[Row]:
    """Returns one configuration's rows of the standings."""
    return rows_of_configurations({configuration.slug}, board)


def rows_of_configurations(slugs: Set[str], board: Board) -> list[Row]:
    """Returns these configurations' rows of the standings: ranked rows best first, then partial runs.

    If the board's stored `Ranks` are up to date, only these configurations' runs need to be scored.
    """
    with consistent_read():
        stored_ranks = Ranks.objects.filter(board=board, stamp=cache_stamp()).first()
        if stored_ranks is None:
            return [row for row in standings(board).rows if row.configuration.slug in slugs]
        runs = Run.objects.shown_on(board).filter(configuration__in=slugs).with_related_rows()
        scored_runs = score_runs(list(runs), board)
        task_count = board.tasks.count()
    ranked = [
        replace(row, rank=stored_ranks.by_configuration[row.configuration.slug])
        for row in ranked_rows(scored_runs, task_count)
    ]
    return ranked + _partial_rows(scored_runs, task_count)
