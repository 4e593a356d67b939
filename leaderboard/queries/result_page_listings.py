"""Sorts and filters results for the pages, in a way that agrees with how a run's figures count them.

The API differs in two ways, which stay because clients rely on them. There, `outcome=almost` leaves out the
resolved results, and a result without a score sorts last in either direction.
"""

from leaderboard.queries.listings import RunResultListing, TaskResultListing
from leaderboard.queries.results import ScoreBand, TaskScore


def _score_as_counted(task_score: TaskScore) -> tuple[float, bool]:
    """Returns a sort key by which an unattempted task scores 0, as it does in the figures.

    The key's second item puts such a task below one that was attempted and scored 0.
    """
    was_attempted = task_score.score is not None
    return task_score.score or 0, was_attempted


def _bands_as_counted(task_score: TaskScore) -> list[ScoreBand]:
    """Returns the values of `?outcome=` that list this result. They are bands of scores, not test outcomes.

    A resolved task is listed under `almost` too, because the figure Almost includes the resolved tasks.
    """
    if task_score.resolved:
        return [ScoreBand.RESOLVED, ScoreBand.ALMOST]
    return [task_score.band]


class RunPageListing(RunResultListing):
    """Lists the tasks on a run's page."""

    columns = {**RunResultListing.columns, "score": _score_as_counted}
    filters = {**RunResultListing.filters, "outcome": _bands_as_counted}

    @property
    def outcome_for_api(self) -> str | None:
        """Returns the `outcome` parameter that makes the API list the same results as the page.

        For example, `almost` on the page becomes `almost,resolved`.
        """
        outcomes = set(self.cleaned_data["outcome"] or ())
        if ScoreBand.ALMOST in outcomes:
            outcomes.add(ScoreBand.RESOLVED)
        return ",".join(sorted(outcomes)) or None


class TaskPageListing(TaskResultListing):
    """Lists the runs on a task's page."""

    columns = {**TaskResultListing.columns, "score": _score_as_counted}
    filters = {**TaskResultListing.filters, "outcome": _bands_as_counted}
