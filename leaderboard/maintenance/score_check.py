"""Recomputes each score and metric from the stored files, and compares it with the one in the database.

It changes nothing.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from leaderboard.core.flags import FlagCode
from leaderboard.core.metrics import METRICS
from leaderboard.core.outcomes import Outcomes
from leaderboard.formats.bundle import Progress, no_progress
from leaderboard.formats.submission import Submission, TaskResult
from leaderboard.maintenance.file_check import check_files
from leaderboard.maintenance.stored_submissions import (
    READING_ERRORS,
    is_ambiguous,
    outcomes_as_imported,
    read_again,
)
from leaderboard.models import Disqualification, Result, Revision
from leaderboard.models.tasks import StoredCatalogue
from leaderboard.queries.tasks import counting_rules_for


@dataclass(frozen=True, kw_only=True)
class ScoreCheck:
    # This counts the revisions that were checked. It leaves out the revisions that `unchecked` names.
    revision_count: int
    # Each difference is a sentence about a value that differs, a lost file or a revision that cannot be read.
    differences: list[str]
    # Each of these sentences names a revision that was skipped because its files are ambiguous, as when
    # submission.yaml has the same key twice. An earlier release accepted such files, and this one does not.
    unchecked: list[str]


def check_scores(progress: Progress = no_progress) -> ScoreCheck:
    """Checks every revision that has files, except simulated ones, whose scores come from no file."""
    revisions_with_files = Revision.objects.exclude(files_blob="")
    revisions = list(revisions_with_files.exclude(origin=Revision.Origin.SIMULATION).reverse())
    catalogue = StoredCatalogue()
    differences = check_files(progress).losses
    unchecked = []
    for done, revision in enumerate(revisions, start=1):
        try:
            submission = read_again(revision, catalogue)
        except READING_ERRORS as error:
            if is_ambiguous(error):
                unchecked.append(f"{revision} is not checked, because its files are ambiguous: {error}")
            else:
                differences.append(f"{revision}: its files cannot be read: {error}")
        else:
            differences.extend(_differences(revision, submission))
        progress("Checking", done, len(revisions))
    return ScoreCheck(
        revision_count=len(revisions) - len(unchecked), differences=differences, unchecked=unchecked
    )


def _differences(revision: Revision, submission: Submission) -> Iterator[str]:
    stored_results = {result.task_id: result for result in revision.results.all()}
    disqualifications = Disqualification.objects.filter(run__revisions=revision)
    disqualified_task_ids = set(disqualifications.values_list("task", flat=True))
    # This flag marks a task whose eval.json has tests that are in neither score.json nor the catalogue.
    omission_flags = revision.flags.filter(code=FlagCode.UNLISTED_LEFT_OUT)
    tasks_with_omissions = set(omission_flags.values_list("task", flat=True))
    metric_names = _stored_metric_names(stored_results.values())

    for task_id in sorted(stored_results.keys() | submission.results.keys()):
        stored_result = stored_results.get(task_id, Result())
        file_result = submission.results.get(task_id, TaskResult())
        score_json_omits_tests = task_id in tasks_with_omissions
        score = _derived_score(
            task_id, file_result, stored_result, score_json_omits_tests=score_json_omits_tests
        )
        if score and task_id in disqualified_task_ids:
            score = 0.0
        derived_values = {"score": score}
        for name in metric_names:
            derived_values[name] = file_result.metrics.get(name)

        for name, derived_value in derived_values.items():
            stored_value = getattr(stored_result, name)
            if stored_value != derived_value:
                yield (
                    f"{revision}, {task_id}: the stored {name} is {stored_value}, "
                    f"and the files give {derived_value}."
                )


def _stored_metric_names(results: Collection[Result]) -> list[str]:
    """Returns the names of the metrics to compare.

    A metric that was added after the first release is left out if no result has it, because the revision may
    have been imported before the site read that metric.
    """
    names = []
    for metric in METRICS:
        has_values = any(getattr(result, metric.name) is not None for result in results)
        if has_values or not metric.added_after_first_release:
            names.append(metric.name)
    return names


def _derived_score(
    task_id: str, file_result: TaskResult, stored_result: Result, *, score_json_omits_tests: bool
) -> float | None:
    if file_result.outcomes is None:
        return file_result.score
    outcomes = outcomes_as_imported(file_result.outcomes, stored_result)
    # The import dropped some of eval.json's tests, because neither score.json nor the catalogue listed them.
    # If the catalogue has changed since, parsing the files again may keep those tests. They are dropped here
    # too, or the check would report a false difference.
    if score_json_omits_tests and stored_result.outcomes:
        outcomes = _only_tests_of(stored_result.outcomes, outcomes)
    return counting_rules_for(task_id).tally(outcomes).score


def _only_tests_of(stored_outcomes: Outcomes, file_outcomes: Outcomes) -> Outcomes:
    """Returns the file's outcomes for the tests that the stored result has."""
    stored_tests = stored_outcomes.with_any_status
    bits = {status: tests & stored_tests for status, tests in file_outcomes.bits.items()}
    unlisted_only_in_file = file_outcomes.unlisted.keys() - stored_outcomes.unlisted.keys()
    return Outcomes(bits=bits, unlisted=file_outcomes.unlisted).without_unlisted(unlisted_only_in_file)
