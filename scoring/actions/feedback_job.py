"""The job that builds and tests a solution for a team's feedback call."""

from contextlib import closing
from pathlib import Path

from django.conf import settings

from leaderboard.actions.transactions import write_transaction
from leaderboard.core import bitset
from leaderboard.core.counting import CountingRules
from leaderboard.core.display import without_middle
from leaderboard.core.errors import LeaderboardError, SiteFaultError
from leaderboard.core.names import printable
from leaderboard.core.outcomes import Outcomes
from leaderboard.formats.evals import EvalErrorOutput, read_error_output, read_eval_statuses
from leaderboard.importing import inbox
from leaderboard.jobs.leases import Lease, LeaseLostError
from leaderboard.models import Board
from leaderboard.project.scratch import scratch_folder
from leaderboard.queries.tasks import counting_rules_for
from scoring.actions.cleanup import sweeping_before_and_after
from scoring.actions.connection import connect
from scoring.actions.feedback import drop_tested_solutions
from scoring.actions.task_sandbox import TaskSandbox, load_task_definition
from scoring.actions.task_watcher import StageWatcher
from scoring.harness.eval_json import encode_eval_json
from scoring.harness.records import HarnessResult
from scoring.models import Feedback
from scoring.queries.feedback import feedback_level

_MAX_FAILED_TESTS_LISTED = 1000
_MAX_MESSAGE_LENGTH = 500
_MAX_BUILD_OUTPUT_LENGTH = 10_000


def give_feedback(lease: Lease, feedback_id: str) -> None:
    feedback = Feedback.objects.select_related("task").filter(pk=feedback_id).first()
    if feedback is None:
        lease.fail(["Its team was deleted."])
        # The job has just been failed. This error stops it without marking it as done.
        raise LeaseLostError
    try:
        with scratch_folder() as scratch:
            harness_result = _test_in_sandbox(feedback, lease, scratch)
    except SiteFaultError:
        raise
    except LeaderboardError as error:
        # A solution that fails to build or to pass gives a result and raises nothing. So any error that
        # arrives here is the site's fault.
        raise SiteFaultError(*error.problems) from error
    _fill_in_result(feedback, harness_result)
    with write_transaction():
        lease.finish()
        feedback.save(update_fields=["passed", "total", "notes", "failures", "build_output"])
        drop_tested_solutions()


def _test_in_sandbox(feedback: Feedback, lease: Lease, scratch: Path) -> HarnessResult:
    task_definition = load_task_definition(feedback.task, scratch)
    with (
        inbox.local_copy(feedback.stored_as, "The solution") as archive,
        closing(connect(lease_token=str(lease.token))) as engine,
        sweeping_before_and_after(engine, feedback, lease),
    ):
        # The tests get no network, because a solution could use it to send the test files to its team.
        sandbox = TaskSandbox(
            task_definition,
            engine=engine,
            watcher=StageWatcher(lease),
            scratch=scratch,
            tests_have_network=False,
        )
        return sandbox.test_solution(sandbox.solution(archive))


def _fill_in_result(feedback: Feedback, harness_result: HarnessResult) -> None:
    """Sets the feedback's counts, notes and build output, and its failure messages if a board allows them.

    Only tests that the catalogue lists are reported. A solution could add tests of its own, and use their
    names or outcomes to tell its team what it has read in the test files.
    """
    content = encode_eval_json(harness_result.eval_json, max_bytes=settings.LEADERBOARD_LIMITS.parsed_bytes)
    counting_rules = counting_rules_for(feedback.task_id)
    outcomes = Outcomes.from_statuses(
        read_eval_statuses(content, "eval.json").status_by_test, counting_rules.suite
    )
    feedback.passed = (counting_rules.listed_counted_bits & outcomes.passed).bit_count()
    feedback.total = counting_rules.listed_counted_bits.bit_count()
    if harness_result.built_image is None:
        feedback.notes.append("The solution did not build.")
    if harness_result.limit_notes:
        feedback.notes.append("The build or a test reached one of the sandbox's limits.")
    if harness_result.missing_packages:
        feedback.notes.append("A test branch lacked a package here, so the count may be too low.")

    if feedback_level(feedback.task_id) is Board.Feedback.MESSAGES:
        output = read_error_output(content, None)
        feedback.failures = _failed_tests_with_messages(outcomes, counting_rules, output)
        feedback.build_output = _shortened_and_printable(output.error, _MAX_BUILD_OUTPUT_LENGTH)


def _failed_tests_with_messages(
    outcomes: Outcomes, counting_rules: CountingRules, output: EvalErrorOutput
) -> list[dict[str, str]]:
    positions = bitset.to_positions(counting_rules.listed_counted_bits & ~outcomes.passed)
    names = sorted(counting_rules.suite.names[position] for position in positions)
    failures = []
    for name in names[:_MAX_FAILED_TESTS_LISTED]:
        failure = output.failures.get(name)
        message = failure.message if failure else ""
        failures.append({"name": name, "message": _shortened_and_printable(message, _MAX_MESSAGE_LENGTH)})
    return failures


def _shortened_and_printable(text: str, max_length: int) -> str:
    lines = without_middle(text, max_length).splitlines()
    return "\n".join(printable(line) for line in lines)
