"""What each list can be searched, filtered and sorted by."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from operator import attrgetter
from typing import Any

from leaderboard.core.evidence import Evidence
from leaderboard.core.flags import FlagCode
from leaderboard.core.metrics import METRIC_NAMES
from leaderboard.core.names import EFFORTS
from leaderboard.core.outcomes import Status
from leaderboard.core.suite import branch_of
from leaderboard.models import Board
from leaderboard.models.tasks import DIFFICULTIES, UNRATED, language_name
from leaderboard.queries.filtering import AnyOf, Listing, Name, OneOf, Truth
from leaderboard.queries.outcomes import TestOutcome
from leaderboard.queries.results import Outcome, TaskScore
from leaderboard.queries.standings import Row, Standings, standings
from leaderboard.queries.tasks import TaskSummary, TestSummary

Getter = Callable[[Any], Any]


def _each(path: str, *names: str) -> dict[str, Getter]:
    return {name: attrgetter(path + name) for name in names}


def _metric_getter(name: str) -> Getter:
    return lambda task_score: task_score.metrics[name]


def _on_scale(scale: Sequence[str], path: str) -> Getter:
    """Known values in the scale's order, then any others by name."""

    def position(item: Any) -> tuple[int, str] | None:
        value = attrgetter(path)(item).casefold()
        return (scale.index(value) if value in scale else len(scale), value) if value else None

    return position


_FIGURES = ("resolved", "almost", "pass_rate", "cost_per_task", "calls_per_task", "tasks_attempted")
_SCORES = _each("", "score", "passed", "total") | {name: _metric_getter(name) for name in METRIC_NAMES}
_TASK_COLUMNS: dict[str, Getter] = {
    "task": attrgetter("task.id"),
    "language": lambda item: language_name(item.task.language),
    "difficulty": _on_scale(DIFFICULTIES, "task.difficulty"),
}
_TASK_FILTERS: dict[str, Getter] = {
    "language": lambda item: [item.task.language, language_name(item.task.language)],
    "difficulty": lambda item: item.task.difficulty or UNRATED,
}
_RESULT_FILTERS: dict[str, Getter] = {
    "outcome": attrgetter("outcome"),
    "flag": lambda item: [flag.code for flag in item.flags],
}
_TEST_FILTERS: dict[str, Getter] = {
    "counted": attrgetter("counted"),
    "reason": attrgetter("reasons"),
    "branch": lambda test: branch_of(test.name),
}


class RowListing(Listing[Row]):
    columns = {
        "rank": attrgetter("rank"),
        **_each("configuration.", "model", "provider", "agent"),
        "effort": _on_scale(EFFORTS, "configuration.effort"),
        **_each("figures.", *_FIGURES),
        "evidence": attrgetter("evidence.strength"),
    }
    filters = {
        **_each("configuration.", "provider", "agent", "open_weights"),
        "evidence": attrgetter("evidence"),
        "configuration": attrgetter("configuration.slug"),
    }

    provider = Name("A provider's name.")
    agent = Name("An agent's name.")
    open_weights = Truth(
        "Whether the model's weights are open. Where that is unknown, neither value matches."
    )
    evidence = AnyOf(Evidence, "Levels of evidence.")
    configuration = Name("A configuration's slug.")

    def text_of(self, item: Row) -> str:
        about = item.configuration
        # People write both GPT-5.5 and GPT 5.5.
        spellings = [str(about), str(about).replace(" ", "-"), re.sub(r"[ -]", "", str(about))]
        return " ".join([*spellings, about.provider, about.agent, *item.runs])


class StandingsListing(RowListing):
    strikes = OneOf(["official"], "`official` leaves out the strikes that were made on this site.")

    def view_of(self, board: Board) -> Standings:
        """The rows keep their ranks, whatever is filtered out and however they are sorted."""
        whole = standings(board, official=bool(self.cleaned_data["strikes"]))
        return replace(whole, results=self.apply(whole.results), partial=self.apply(whole.partial))


class RunResultListing(Listing[TaskScore]):
    columns = _TASK_COLUMNS | _SCORES
    filters = _TASK_FILTERS | _RESULT_FILTERS

    language = Name("The original program's language.")
    difficulty = Name("easy, medium, hard or unrated.")
    outcome = AnyOf(Outcome, "How the task ended. `almost` leaves out the resolved tasks here.")
    flag = AnyOf(FlagCode, "Flags' codes.")

    def text_of(self, item: TaskScore) -> str:
        return f"{item.task.id} {item.task.repository}"


class TaskResultListing(Listing[TaskScore]):
    columns = {"run": attrgetter("run.id"), "model": lambda item: str(item.run.configuration), **_SCORES}
    filters = _RESULT_FILTERS

    outcome = AnyOf(Outcome, "How the task ended. `almost` leaves out the resolved runs here.")
    flag = AnyOf(FlagCode, "Flags' codes.")

    def text_of(self, item: TaskScore) -> str:
        return f"{item.run.id} {item.run.configuration} {item.run.configuration.provider}"


class TaskListing(Listing[TaskSummary]):
    columns = {
        **_TASK_COLUMNS,
        "id": attrgetter("task.id"),
        "tests": attrgetter("task.test_count"),
        "counted_tests": attrgetter("task.counted_count"),
        **_each("", "best_score", "mean_score", "solves", "attempts"),
    }
    filters = _TASK_FILTERS

    language = Name("The original program's language.")
    difficulty = Name("easy, medium, hard or unrated.")

    def text_of(self, item: TaskSummary) -> str:
        return f"{item.task.id} {item.task.repository}"


class _TestFields(Listing[Any]):
    counted = Truth("Whether the test counts towards the score.")
    reason = Name("A reason for not counting, such as gold_fail or struck.")
    branch = Name("A test branch.")

    def text_of(self, item: TestOutcome | TestSummary) -> str:
        return item.name


class OutcomeListing(_TestFields):
    columns = {"name": attrgetter("name"), "status": _on_scale(list(Status), "status")}
    filters = _TEST_FILTERS | {"status": attrgetter("status")}

    status = AnyOf(Status, "Statuses.")


class TestListing(_TestFields):
    columns = _each("", "name", "passed_by")
    filters = _TEST_FILTERS
