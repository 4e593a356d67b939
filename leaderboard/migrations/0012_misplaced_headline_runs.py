"""Takes headline figures off a board whose tasks they were not published for.

The first release let an admin move a headline run to any board, or go back to its figures after a move.
"""

from typing import Any

from django.db import migrations

_OFFICIAL = "official"
_REASON = "Its headline figures were published for other tasks than those of the board that it was on."


def _have_same_tasks(board: Any, other_board: Any) -> bool:
    if board is None or other_board is None:
        return False
    return board == other_board or set(board.tasks.all()) == set(other_board.tasks.all())


def repair_headline_runs(apps: Any, schema_editor: Any) -> None:
    headlines = apps.get_model("leaderboard", "Headline").objects
    events = apps.get_model("leaderboard", "Event").objects
    official_board = apps.get_model("leaderboard", "Board").objects.filter(pk=_OFFICIAL).first()
    # A move overwrote the board of the figures, but a row of the official table can have had only one.
    for headline in headlines.filter(revision__origin="published"):
        if not _have_same_tasks(headline.board, official_board):
            headline.board = official_board
            headline.save()

    for run in apps.get_model("leaderboard", "Run").objects.filter(revision__evidence="headline"):
        right_board = run.revision.headline.board
        if _have_same_tasks(run.board, right_board):
            continue
        # A run is not moved if that would change who can see it.
        if right_board and right_board.public == run.board.public:
            run.board = right_board
            detail = f"It is back on the board {right_board.slug}."
            events.create(kind="edited", run=run, detail=detail, reason=_REASON)
        elif not run.withdrawn:
            run.withdrawn = True
            run.withdrawal_reason = _REASON
            events.create(kind="withdrawn", run=run, reason=_REASON)
        run.save()


class Migration(migrations.Migration):
    dependencies = [("leaderboard", "0011_spent_form")]

    operations = [migrations.RunPython(repair_headline_runs)]
