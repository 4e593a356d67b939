"""A board's ranking."""

from collections import defaultdict
from dataclasses import dataclass, replace

from leaderboard.core.evidence import Evidence, weakest
from leaderboard.core.figures import Figures
from leaderboard.core.flags import Finding
from leaderboard.core.ranking import merit, ranks
from leaderboard.models import Board, Configuration, Ranks, Run, Strike
from leaderboard.models.snapshot import snapshot
from leaderboard.queries.caching import cached, stamp
from leaderboard.queries.scored_runs import ScoredRun, score_runs


@dataclass(frozen=True)
class Row:
    """The ranked runs of one configuration, or one partial run."""

    rank: int | None
    scored_runs: list[ScoredRun]
    figures: Figures

    @property
    def configuration(self) -> Configuration:
        return self.scored_runs[0].run.configuration

    @property
    def runs(self) -> list[str]:
        return [scored_run.run.id for scored_run in self.scored_runs]

    @property
    def evidence(self) -> Evidence:
        return weakest(scored_run.run.evidence for scored_run in self.scored_runs)

    @property
    def home_board(self) -> Board:
        """If any of its runs is borrowed, that run's board."""
        return max(self.scored_runs, key=lambda scored_run: scored_run.borrowed).run.board

    @property
    def flags(self) -> list[Finding]:
        return list(dict.fromkeys(flag for scored_run in self.scored_runs for flag in scored_run.flags))

    @property
    def doubts(self) -> list[Finding]:
        return [flag for flag in self.flags if flag.code.casts_doubt]

    @property
    def not_rescored(self) -> bool:
        return any(scored_run.not_rescored for scored_run in self.scored_runs)

    @property
    def ranges(self) -> dict[str, tuple[float, float]] | None:
        """The lowest and the highest of several runs."""
        if len(self.scored_runs) == 1:
            return None
        known = [
            name for name in ("resolved", "almost", "pass_rate") if getattr(self.figures, name) is not None
        ]
        values = {
            name: [getattr(scored_run.figures, name) for scored_run in self.scored_runs] for name in known
        }
        return {name: (min(found), max(found)) for name, found in values.items()}


@dataclass(frozen=True)
class Standings:
    board: Board
    task_count: int
    results: list[Row]
    partial: list[Row]
    # How many tests this site scores differently from the registry.
    local_strikes: int
    # These figures leave those strikes out.
    official: bool

    @property
    def rows(self) -> list[Row]:
        return self.results + self.partial

    @property
    def scored_runs(self) -> list[ScoredRun]:
        return [scored_run for row in self.rows for scored_run in row.scored_runs]


def standings(board: Board, official: bool = False) -> Standings:
    """`official` leaves out the strikes made on this site."""
    return cached(f"standings {board.slug} {official}", lambda: _compute(board, official))


def _compute(board: Board, official: bool) -> Standings:
    scored_runs = score_runs(list(Run.objects.on(board).with_details()), board, official=official)
    task_count = board.tasks.count()
    return Standings(board, task_count, *_rows(scored_runs, task_count), local_strikes(board), official)


def by_run(rows: list[Row]) -> list[Row]:
    """Each run as a row of its own, with its configuration's rank."""
    return [Row(row.rank, [scored_run], scored_run.figures) for row in rows for scored_run in row.scored_runs]


def local_strikes(board: Board) -> int:
    return Strike.objects.departing().filter(task__boards=board).count()


def rows_of(configuration: Configuration, board: Board) -> list[Row]:
    """Its rows in the standings, at a cost that does not grow with the board."""
    with snapshot():
        if stored := Ranks.objects.filter(board=board, stamp=stamp()).first():
            runs = Run.objects.on(board).filter(configuration=configuration).with_details()
            ranked, partial = _rows(score_runs(list(runs), board), board.tasks.count())
            return [
                replace(row, rank=stored.by_configuration[configuration.slug]) for row in ranked
            ] + partial
    return [row for row in standings(board).rows if row.configuration == configuration]


def _rows(scored_runs: list[ScoredRun], task_count: int) -> tuple[list[Row], list[Row]]:
    groups: dict[str, list[ScoredRun]] = defaultdict(list)
    partial = []
    for scored_run in scored_runs:
        if not scored_run.figures.is_partial(task_count):
            groups[scored_run.run.configuration.slug].append(scored_run)
        elif scored_run.figures.tasks_attempted:
            partial.append(Row(None, [scored_run], scored_run.figures))
    means = [Figures.mean([scored_run.figures for scored_run in group]) for group in groups.values()]
    ranked = [Row(*row) for row in zip(ranks(means), groups.values(), means, strict=True)]
    return _best_first(ranked), _best_first(partial)


def _best_first(rows: list[Row]) -> list[Row]:
    by_name = sorted(rows, key=lambda row: (str(row.configuration).casefold(), row.runs))
    return sorted(by_name, key=lambda row: merit(row.figures), reverse=True)
