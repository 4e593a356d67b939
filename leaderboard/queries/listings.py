"""Defines what each of the site's lists can be searched, filtered and sorted by."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from operator import attrgetter
from typing import Any

from leaderboard.core.evidence import Evidence
from leaderboard.core.failures.names import Kind, kind_of, module_of
from leaderboard.core.flags import FlagCode
from leaderboard.core.languages import language_name
from leaderboard.core.metrics import METRIC_NAMES
from leaderboard.core.model_search import SearchedModel, matching_positions
from leaderboard.core.names import EFFORTS
from leaderboard.core.outcomes import Status
from leaderboard.core.suite import branch_of
from leaderboard.models import Board, Configuration, Run, Task
from leaderboard.models.tasks import DIFFICULTIES, UNRATED
from leaderboard.queries.draft_rows import standings_with
from leaderboard.queries.filtering import AnyOf, AnyText, Item, Listing, OneOf, TrueOrFalse
from leaderboard.queries.results import ScoreBand, TaskScore
from leaderboard.queries.single_tests import TestOutcome
from leaderboard.queries.standings import Row, Standings
from leaderboard.queries.tasks import TaskSummary, TestSummary

# A getter takes one item of a list, and returns the value to sort or filter that item by.
Getter = Callable[[Any], Any]

TASK_SEARCH_HELP = "Words that must all appear in a task's id, repository, description or category."
CATEGORY_HELP = "A kind of program, such as compression."


def _searchable_task_text(task: Task) -> str:
    # A category is searched by its code and not by its name. Otherwise "audio" would find every task in
    # "Images, audio and video".
    return f"{task.id} {task.repository} {task.labels.description} {task.labels.category}"


def _attribute_getters(*names: str, within: str = "") -> dict[str, Getter]:
    """Returns a getter for each attribute of the item, or of the item's attribute named by `within`."""
    prefix = f"{within}." if within else ""
    return {name: attrgetter(prefix + name) for name in names}


def _metric_getter(name: str) -> Getter:
    return lambda task_score: task_score.metrics[name]


def _ordered_value_getter(order: Sequence[str], attribute: str) -> Getter:
    """Returns a getter that sorts an attribute's values as they are in `order`, and any others last."""
    value_of = attrgetter(attribute)

    def sort_key(item: Any) -> tuple[int, str] | None:
        value = value_of(item).casefold()
        if not value:
            return None
        position = order.index(value) if value in order else len(order)
        return position, value

    return sort_key


_FIGURE_NAMES = ("resolved", "almost", "pass_rate", "cost_per_task", "calls_per_task", "tasks_attempted")
_METRIC_COLUMNS = {name: _metric_getter(name) for name in METRIC_NAMES}
_SCORE_COLUMNS = _attribute_getters("score", "passed", "total") | _METRIC_COLUMNS
_TASK_COLUMNS: dict[str, Getter] = {
    "task": attrgetter("task.id"),
    "category": attrgetter("task.category_name"),
    "language": lambda item: language_name(item.task.language),
    "difficulty": _ordered_value_getter(DIFFICULTIES, "task.difficulty"),
}
_TASK_FILTERS: dict[str, Getter] = {
    "category": lambda item: [item.task.labels.category, item.task.category_name],
    "language": lambda item: [item.task.language, language_name(item.task.language)],
    "difficulty": lambda item: item.task.difficulty or UNRATED,
}
_RESULT_FILTERS: dict[str, Getter] = {
    "outcome": attrgetter("band"),
    "flag": lambda item: [flag.code for flag in item.flags],
}
_TEST_FILTERS: dict[str, Getter] = {
    "counted": attrgetter("counted"),
    "reason": attrgetter("reasons"),
    "branch": lambda test: branch_of(test.name),
    "module": lambda test: module_of(test.name),
}


class _ModelListing(Listing[Item]):
    """Lists rows or runs, which a search finds by their model."""

    search = AnyText("A model's name, effort or provider, or the start of one; an agent; or a run's id.")

    def searched_model(self, item: Item) -> SearchedModel:
        raise NotImplementedError

    def search_among(self, items: list[Item], searches: set[str]) -> list[Item]:
        models = [self.searched_model(item) for item in items]
        positions = set(range(len(items)))
        for search in searches:
            positions &= matching_positions(search, models)
        return [items[position] for position in sorted(positions)]


def _searched_model(configuration: Configuration, run_ids: Sequence[str]) -> SearchedModel:
    return SearchedModel(
        name=f"{configuration} {configuration.provider}",
        agent=configuration.agent,
        ids=[configuration.slug, *run_ids],
    )


class RowListing(_ModelListing[Row]):
    """Lists the rows of a board, which stand for configurations or for single runs."""

    columns = {
        "rank": attrgetter("rank"),
        **_attribute_getters("model", "provider", "agent", within="configuration"),
        "effort": _ordered_value_getter(EFFORTS, "configuration.effort"),
        **_attribute_getters(*_FIGURE_NAMES, within="figures"),
        "evidence": attrgetter("evidence.strength"),
    }
    filters = {
        **_attribute_getters("provider", "agent", "open_weights", within="configuration"),
        "evidence": attrgetter("evidence"),
        "configuration": attrgetter("configuration.slug"),
    }

    provider = AnyText("A provider's name.")
    agent = AnyText("An agent's name.")
    open_weights = TrueOrFalse(
        "Whether the model's weights are open. Where that is unknown, neither value matches."
    )
    evidence = AnyOf(Evidence, "Levels of evidence.")
    configuration = AnyText("A configuration's slug.")

    def searched_model(self, item: Row) -> SearchedModel:
        return _searched_model(item.configuration, item.run_ids)


class StandingsListing(RowListing):
    """Lists a board's ranking, with or without the strikes that were made on this site."""

    strikes = OneOf(["official"], "`official` leaves out the strikes that were made on this site.")

    def filtered_standings(self, board: Board, drafts: Sequence[Run] = ()) -> Standings:
        """Returns the board's standings, filtered and sorted. Each row keeps its rank on the whole board."""
        unfiltered = standings_with(drafts, board, without_local_strikes=bool(self.cleaned_data["strikes"]))
        # A search looks inside run ids and agents only if no model's name matches. Ranked and partial rows
        # are therefore searched as one list. Searched apart, "4.5" could find a ranked model by its name, and
        # also an unrelated partial run by its agent, mini-v2.4.5.
        rows = self.apply([*unfiltered.ranked_rows, *unfiltered.partial])
        partial_row_ids = {id(row) for row in unfiltered.partial}
        return replace(
            unfiltered,
            ranked_rows=[row for row in rows if id(row) not in partial_row_ids],
            partial=[row for row in rows if id(row) in partial_row_ids],
        )


class RunResultListing(Listing[TaskScore]):
    """Lists one run's scores, with an item for each task."""

    columns = _TASK_COLUMNS | _SCORE_COLUMNS
    filters = _TASK_FILTERS | _RESULT_FILTERS

    search = AnyText(TASK_SEARCH_HELP)
    category = AnyText(CATEGORY_HELP)
    language = AnyText("The original program's language.")
    difficulty = AnyText("easy, medium, hard or unrated.")
    outcome = AnyOf(
        ScoreBand,
        "The band that the score is in. Unlike the figure Almost, `almost` excludes resolved tasks.",
    )
    flag = AnyOf(FlagCode, "Keeps the results that have a flag with any of these codes.")

    def searchable_text(self, item: TaskScore) -> str:
        return _searchable_task_text(item.task)


class TaskResultListing(_ModelListing[TaskScore]):
    """Lists the scores on one task, with an item for each run."""

    columns = {
        "run": attrgetter("run.id"),
        "model": lambda item: str(item.run.configuration),
        **_SCORE_COLUMNS,
    }
    filters = _RESULT_FILTERS

    outcome = AnyOf(
        ScoreBand,
        "The band that the score is in. Unlike the figure Almost, `almost` excludes resolved tasks.",
    )
    flag = AnyOf(FlagCode, "Keeps the results that have a flag with any of these codes.")

    def searched_model(self, item: TaskScore) -> SearchedModel:
        return _searched_model(item.run.configuration, [item.run.id])


class TaskListing(Listing[TaskSummary]):
    """Lists a board's tasks."""

    columns = {
        **_TASK_COLUMNS,
        "id": attrgetter("task.id"),
        "tests": attrgetter("task.test_count"),
        "counted_tests": attrgetter("task.counted_count"),
        **_attribute_getters("best_score", "mean_score", "solves", "attempts"),
    }
    filters = _TASK_FILTERS

    search = AnyText(TASK_SEARCH_HELP)
    category = AnyText(CATEGORY_HELP)
    language = AnyText("The original program's language.")
    difficulty = AnyText("easy, medium, hard or unrated.")

    def searchable_text(self, item: TaskSummary) -> str:
        return _searchable_task_text(item.task)


class _BaseTestListing(Listing[Any]):
    """Holds the fields that OutcomeListing and TestListing share."""

    counted = TrueOrFalse("Whether the test counts towards the score.")
    reason = AnyText("A reason why a test does not count towards the score, such as gold_fail or struck.")
    branch = AnyText("A test branch.")
    module = AnyText("A test module, written as `branch/module`, such as `1a2b3c/eval.tests.test_io`.")

    def searchable_text(self, item: TestOutcome | TestSummary) -> str:
        return item.name


class OutcomeListing(_BaseTestListing):
    """Lists how each of a task's tests ended in one run."""

    columns = {"name": attrgetter("name"), "status": _ordered_value_getter(list(Status), "status")}
    filters = _TEST_FILTERS | {
        "status": attrgetter("status"),
        "kind": lambda test: kind_of(test.name),
        "message_group": attrgetter("message_group"),
    }

    status = AnyOf(Status, "Keeps the tests that ended with any of these statuses.")
    kind = AnyOf(Kind, "Kinds of test, which are guessed from the tests' names.")
    message_group = AnyText(
        "The `id` of a group of similar failure messages, from the summary of this result's failures."
    )


class TestListing(_BaseTestListing):
    """Lists a task's tests, with how many runs pass each."""

    columns = _attribute_getters("name", "passed_by")
    filters = _TEST_FILTERS | {"never_passed": attrgetter("never_passed")}

    never_passed = TrueOrFalse("Whether the test counts, and some run has tried it but none has passed it.")
