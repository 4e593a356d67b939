"""Says what a reader should know before trusting a comparison of two rows."""

from dataclasses import dataclass
from enum import StrEnum

from leaderboard.core.display import plural
from leaderboard.core.standard_set_up import STANDARD_SET_UP
from leaderboard.queries.analysis.left_out import has_task_scores
from leaderboard.queries.analysis.row_pairs import RowPair
from leaderboard.queries.standings import Row

# A published percentage has one decimal, so it may be 0.05 percentage points from the true share of tasks.
# The extra 0.001 allows for floating-point error.
_ROUNDING_POINTS = 0.051


class CaveatCode(StrEnum):
    SET_UP = "set_up"
    PARTIAL = "partial"
    # A run is in both rows, as when a mean is compared with one of its own runs.
    SHARED_RUNS = "shared_runs"
    # This site's strikes could not be applied to a row, because it lacks the outcomes of single tests.
    NOT_RESCORED = "not_rescored"
    UNPAIRED = "unpaired"
    # An unpaired comparison had to round a row's Resolved or Almost to a whole number of tasks.
    ROUNDED = "rounded"
    # A row of a paired comparison is the mean of several runs.
    MEAN = "mean"


@dataclass(frozen=True)
class Caveat:
    """A warning to the reader of a comparison. `message` says in words what `code` names."""

    code: CaveatCode
    message: str

    @property
    def is_about_method(self) -> bool:
        """Whether the caveat is about how the comparison is calculated, and not about the runs themselves."""
        return self.code in (CaveatCode.UNPAIRED, CaveatCode.ROUNDED, CaveatCode.MEAN)


def caveats(pair: RowPair, labels: list[str], task_count: int) -> list[Caveat]:
    """Returns the caveats that apply. `labels` are the names of the two rows."""
    messages = {
        CaveatCode.SET_UP: _different_set_ups(pair),
        CaveatCode.SHARED_RUNS: _shared_runs(pair),
    }
    applicable = [Caveat(code=code, message=message) for code, message in messages.items() if message]
    is_paired = has_task_scores(pair.a) and has_task_scores(pair.b)
    if not is_paired:
        applicable.append(_unpaired(pair, labels))
    for row, label in zip((pair.a, pair.b), labels, strict=True):
        applicable += _caveats_of_row(row, label, task_count, is_paired)
    return list(dict.fromkeys(applicable))


def _caveats_of_row(row: Row, label: str, task_count: int, is_paired: bool) -> list[Caveat]:
    messages = {}
    if row.rank is None:
        messages[CaveatCode.PARTIAL] = (
            f"{label} is partial. It attempted {row.figures.tasks_attempted} of "
            f"{plural(task_count, 'task')}, and the rest score 0."
        )
    if row.not_rescored:
        messages[CaveatCode.NOT_RESCORED] = (
            f"This site’s own strikes could not be applied to {label}, which lacks per-test results."
        )
    if is_paired and len(row.run_ids) > 1:
        messages[CaveatCode.MEAN] = (
            "A mean of several runs has their mean score on each task, and counts as Resolved or Almost "
            "there by the share of its runs that are."
        )
    if not is_paired and not _has_whole_counts(row, task_count):
        messages[CaveatCode.ROUNDED] = (
            f"The figures of {label} are not whole numbers of tasks, so the test takes the nearest."
        )
    return [Caveat(code=code, message=message) for code, message in messages.items()]


def _has_whole_counts(row: Row, task_count: int) -> bool:
    """Whether the row's Resolved and Almost each stand for a whole number of tasks, apart from rounding."""
    return all(
        abs(100 * nearest_count(percent, task_count) / task_count - percent) < _ROUNDING_POINTS
        for percent in (row.figures.resolved, row.figures.almost)
    )


def nearest_count(percent: float, task_count: int) -> int:
    """Returns the whole number of tasks that is nearest to `percent` percent of `task_count`."""
    return round(percent * task_count / 100)


def _unpaired(pair: RowPair, labels: list[str]) -> Caveat:
    rows_and_labels = zip((pair.a, pair.b), labels, strict=True)
    names = " and ".join(label for row, label in rows_and_labels if not has_task_scores(row))
    return Caveat(
        code=CaveatCode.UNPAIRED,
        message=(
            f"This comparison is unpaired, because only totals are known for {names}. So it cannot show on "
            "which tasks the two differ, or whether a gap in pass rate could be chance, and it may miss a "
            "lead that task scores would show."
        ),
    )


def _shared_runs(pair: RowPair) -> str | None:
    if pair.is_one_row_twice:
        return "The first and the second are the same."
    if set(pair.a.run_ids) & set(pair.b.run_ids):
        return "The mean includes the run that it is compared with, which narrows every gap."
    return None


def _different_set_ups(pair: RowPair) -> str | None:
    """Returns a message that lists how the two rows' set-ups differ, or None if there is nothing to list.

    A setting, such as the time limit, is listed only if at least one row states a non-standard value for it.
    """
    differences = []
    for field_name, standard_value in STANDARD_SET_UP.items():
        value_a = getattr(pair.a.configuration, field_name)
        value_b = getattr(pair.b.configuration, field_name)
        has_departure = any(value not in (None, standard_value) for value in (value_a, value_b))
        if has_departure and value_a != value_b:
            differences.append(_SetUpDifference(field_name=field_name, a=value_a, b=value_b))
    if not differences:
        return None
    is_certain = any(None not in (difference.a, difference.b) for difference in differences)
    verb = "differ" if is_certain else "may differ"
    details = " ".join(str(difference) for difference in differences)
    return f"The set-ups {verb}, so a gap need not come from the models. {details}"


@dataclass(frozen=True)
class _SetUpDifference:
    field_name: str
    a: float | None
    b: float | None

    def __str__(self) -> str:
        label = self.field_name.removesuffix("_hours").replace("_", " ").capitalize()
        return f"{label}: {self._in_words(self.a)} against {self._in_words(self.b)}."

    def _in_words(self, value: float | None) -> str:
        if value is None:
            return "not stated"
        if isinstance(value, bool):
            return "yes" if value else "no"
        if self.field_name == "time_limit_hours":
            return "1 hour" if value == 1 else f"{value:g} hours"
        return f"{value:g}"
