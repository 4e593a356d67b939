"""Puts drafts among the public rows of a ranking, each with the rank that it would take.

The public rows keep their ranks, and each draft is ranked as if it alone were published.
"""

import copy
from collections.abc import Sequence
from dataclasses import replace

from leaderboard.models import Board, Configuration, Run
from leaderboard.queries.scored_runs import ScoredRun, score_runs
from leaderboard.queries.standings import (
    Row,
    Standings,
    best_first,
    ranked_rows,
    ranks_by_run,
    rows_of,
    standings,
)


def standings_with(drafts: Sequence[Run], board: Board, without_local_strikes: bool = False) -> Standings:
    """Returns the board's ranking with a row for each draft. The cached public ranking stays as it is."""
    public_standings = standings(board, without_local_strikes)
    if not drafts:
        return public_standings
    rows = draft_rows(
        score_runs(drafts, board, without_local_strikes=without_local_strikes),
        public_standings.ranked_rows,
        public_standings.task_count,
    )
    return replace(
        public_standings,
        ranked_rows=best_first(
            [*public_standings.ranked_rows, *(row for row in rows if row.rank is not None)]
        ),
        partial=best_first([*public_standings.partial, *(row for row in rows if row.rank is None)]),
    )


def draft_rows(scored_drafts: Sequence[ScoredRun], public_rows: Sequence[Row], task_count: int) -> list[Row]:
    """Returns a row for each draft, with the rank that it would take among these ranked rows."""
    return [
        Row(
            rank=_rank_if_published(scored_draft, public_rows, task_count),
            scored_runs=[scored_draft],
            figures=scored_draft.figures,
        )
        for scored_draft in scored_drafts
    ]


def _rank_if_published(scored_draft: ScoredRun, public_rows: Sequence[Row], task_count: int) -> int | None:
    draft_facts = scored_draft.run.draft
    assert draft_facts is not None
    published_run = copy.copy(scored_draft.run)
    if draft_facts.joined_configuration_slug:
        # Once published, the draft will be averaged with the runs of this existing configuration. Ranking
        # groups runs by their configuration's slug alone, so an unsaved stand-in with that slug is enough.
        published_run.configuration = Configuration(slug=draft_facts.joined_configuration_slug)
    scored_runs = [
        scored_run
        for row in public_rows
        for scored_run in row.scored_runs
        if scored_run.run.id != draft_facts.replaced_run_id
    ]
    scored_runs.append(replace(scored_draft, run=published_run))
    return ranks_by_run(ranked_rows(scored_runs, task_count)).get(published_run.id)


def rows_of_run(run: Run, board: Board) -> list[Row]:
    """Returns the board's rows for the run's configuration. For a draft, it returns the draft's row alone."""
    if run.draft is None:
        return rows_of(run.configuration, board)
    public_standings = standings(board)
    return draft_rows(score_runs([run], board), public_standings.ranked_rows, public_standings.task_count)
