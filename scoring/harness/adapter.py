"""Runs ProgramBench's Evaluator in our containers. No other module uses the Evaluator's private names."""

from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from programbench.eval.eval import Evaluator
from programbench.exceptions import EvalStepError

from leaderboard.core import bitset
from leaderboard.core.errors import LeaderboardError
from leaderboard.formats.task_files import branch_archive_name
from scoring.calls.recorder import Recorder
from scoring.harness.branch_archives import check_branch_archive
from scoring.harness.branch_results import (
    TOO_MANY_RESULTS,
    check_results_xml,
    missing_package_in_output,
    missing_package_in_xml,
)
from scoring.harness.environment import ConfinedEnvironment
from scoring.harness.records import ORIGINAL_IN_IMAGE, SAVED_ORIGINAL, HarnessInput, HarnessResult
from scoring.sandbox.cgroups import describe_reached_limit
from scoring.sandbox.container import Container
from scoring.sandbox.container_files import MissingFileError, UnreadableFileError
from scoring.sandbox.engine import Engine
from scoring.sandbox.limits import SandboxLimits
from scoring.sandbox.pip_constraints import ONLINE_PIP_VARIABLES, pin_pytest
from scoring.sandbox.prepared_images import OFFLINE_PIP_VARIABLES
from scoring.sandbox.watcher import Watcher

_COMMAND_NOT_FOUND_EXIT_CODE = 127
_MOVE_TIMEOUT_SECONDS = 300
# Messages quote this many characters from the end of what a step, or a branch's tests, printed.
_MAX_STEP_OUTPUT_LENGTH_IN_ERROR = 300
_MAX_TEST_OUTPUT_LENGTH_IN_ERROR = 3000


def evaluate_solution(
    harness_input: HarnessInput,
    engine: Engine,
    limits: SandboxLimits,
    watcher: Watcher,
    *,
    recorder: Recorder | None = None,
) -> HarnessResult:
    """Builds the solution, audits the build unless the input says not to, and runs every test branch.

    With a recorder, the tests call a script that logs each call and passes it on to the program. That could
    change their outcomes, so such a result must never be used as a score.
    """
    # The audit and the removal of containers go on beside the tests. They share one thread, so that the
    # build's container is not removed before its audit is over.
    with ThreadPoolExecutor(max_workers=1) as background:
        evaluator = _ConfinedEvaluator(
            harness_input,
            engine=engine,
            limits=limits,
            watcher=watcher,
            background=background,
            recorder=recorder,
        )
        try:
            eval_json = evaluator.run().model_dump()
        except RuntimeError as error:
            # Before a build, ProgramBench turns off DNS by rewriting /etc/resolv.conf, for which it needs
            # root and bash. Only the error for that failure has the word "blackhole".
            if "blackhole" not in str(error):
                raise
            raise LeaderboardError(f"The task's image must run as root, and have bash: {error}") from None
    audit_findings = evaluator.audit_findings()
    _raise_if_image_is_at_fault(evaluator.result.log)
    return HarnessResult(
        eval_json=eval_json,
        audit_findings=audit_findings,
        missing_packages=evaluator.missing_packages,
        limit_notes=evaluator.limit_notes,
        built_image=evaluator.built_image,
        branches_with_unexplained_junit_fault=sorted(evaluator.branches_with_unexplained_junit_fault),
    )


def _raise_if_image_is_at_fault(log: list[dict[str, Any]]) -> None:
    """Raises if a step before the build failed in a way that the solution cannot have caused."""
    for entry in log:
        # The workspace is emptied before the solution is copied in, so the solution cannot make that fail.
        wiping_failed = entry["step"] == "wipe_workspace" and entry["returncode"] != 0
        # A solution's files can make git fail, but they cannot make it go missing.
        git_is_missing = entry["step"] == "seed_git" and entry["returncode"] == _COMMAND_NOT_FOUND_EXIT_CODE
        if wiping_failed or git_is_missing:
            end_of_output = entry["output"][-_MAX_STEP_OUTPUT_LENGTH_IN_ERROR:]
            raise LeaderboardError(f"The task's image failed the step {entry['step']}: {end_of_output}")


def evaluator_arguments(harness_input: HarnessInput, cpus: int) -> dict[str, Any]:
    """Returns the Evaluator's arguments, as ProgramBench's `eval_batch._evaluate_instance` builds them."""
    suite = harness_input.suite
    branches = sorted(suite.branches - suite.ignored_branches)
    tests_by_branch: dict[str, list[str]] = {branch: [] for branch in branches}
    for position in bitset.to_positions(suite.listed):
        branch, _, test_name = suite.names[position].partition("/")
        if branch in tests_by_branch:
            tests_by_branch[branch].append(test_name)
    image_name, _, image_tag = harness_input.image.rpartition(":")
    return {
        "image_name": image_name,
        "image_tag": image_tag,
        "solution_branch": "submission",
        "submission_archive": harness_input.solution_archive,
        "blob_dir": harness_input.tests_folder,
        "tests_branches": branches,
        "tests_by_branch": tests_by_branch,
        "ignored_tests": suite.names_in(suite.all_ignored),
        "ignored_branches": set(suite.ignored_branches),
        "remove_hashes": harness_input.clean_hashes,
        # The id becomes part of an image's name, which must be in lower case.
        "instance_id": harness_input.task_id.lower(),
        "docker_cpus": cpus,
        "branch_workers": 1,
    }


class _ConfinedEvaluator(Evaluator):
    """ProgramBench's Evaluator with our containers and limits. It takes the same steps in the same order."""

    def __init__(
        self,
        harness_input: HarnessInput,
        *,
        engine: Engine,
        limits: SandboxLimits,
        watcher: Watcher,
        background: Executor,
        recorder: Recorder | None,
    ) -> None:
        super().__init__(**evaluator_arguments(harness_input, limits.cpus))
        self.harness_input = harness_input
        self.engine = engine
        self.limits = limits
        self.watcher = watcher
        self.background = background
        self.recorder = recorder
        # This maps each branch whose tests lacked a package to the line of output that shows it.
        self.missing_packages: dict[str, str] = {}
        # Each note says which resource limit the build or a branch ran into.
        self.limit_notes: list[str] = []
        # These branches left a results.xml that is not JUnit XML, or left none for no known reason.
        self.branches_with_unexplained_junit_fault: set[str] = set()
        self.build_environment: ConfinedEnvironment | None = None
        # The current branch is the one being tested. It is blank during the build.
        self.current_branch = ""

    @property
    def built_image(self) -> str | None:
        return self.build_environment.built_image if self.build_environment else None

    def audit_findings(self) -> list[str]:
        """Waits for the audit and returns its findings. A build that failed is not audited."""
        if self.build_environment is None or self.build_environment.audit is None:
            return []
        return self.build_environment.audit.result()

    # The next four methods override private methods of the Evaluator.

    def _new_env(self, image: str, *, serial_pytest: bool = False) -> Any:
        """Starts the container for the build, or for one attempt at the current branch."""
        variables = {
            "PYTEST_ADDOPTS": "--max-worker-restart=4",
            "PYTEST_XDIST_AUTO_NUM_WORKERS": "1" if serial_pytest else str(self.limits.cpus),
        }
        # ProgramBench normally reruns a failed test. A calibration turns that off, because it must see which
        # tests are flaky. pytest knows the option only if the plugin pytest-rerunfailures is installed.
        if self.harness_input.is_calibration and self._has_rerunfailures:
            variables["PYTEST_ADDOPTS"] += " --force-reruns=0"
        if self.current_branch:
            return self._start_branch_environment(image, variables)
        self.build_environment = self._start_build_environment(image, variables)
        return self.build_environment

    def _evaluate_branch(self, branch: str, image: str) -> None:
        """Tests the branch in `built_image`, because our build is not saved under the name `image`."""
        self.current_branch = branch
        assert self.built_image is not None
        super()._evaluate_branch(branch, self.built_image)

    def _run_step(self, command: str, *, env: Any, step_name: str, **options: Any) -> dict[str, Any]:
        """Runs one of the Evaluator's steps, which is a named command such as `compile` or `run_tests`.

        A step that runs the solution's code gets our time limit, and its output is shown in the log.
        """
        if step_name == "install_rerunfailures":
            # This step is skipped, because pytest-rerunfailures was installed when the image was prepared.
            # Running pip only to find that out would waste a second.
            return {"output": "", "returncode": 0, "exception_info": ""}
        solution_time_limits = {"compile": self.limits.build_seconds, "run_tests": self.limits.branch_seconds}
        runs_solution = step_name in solution_time_limits
        if runs_solution:
            options["timeout"] = solution_time_limits[step_name]
            self.watcher.show_output(f"\n--- {self.current_branch or 'compile.sh'} ---\n")
        env.container.shows_output = runs_solution
        env.container.checks_disk_after_commands = runs_solution
        try:
            with self._recording_if_asked(env, step_name):
                step_result: dict[str, Any] = super()._run_step(
                    command, env=env, step_name=step_name, **options
                )
        except EvalStepError as error:
            self._explain_failed_step(error, env, output_was_shown=runs_solution)
            raise
        env.container.shows_output = False
        env.container.checks_disk_after_commands = False
        if step_name == "run_tests" and step_result["returncode"] != 0:
            self._record_reached_limit(env)
        # A step with "hash" in its name runs sha256sum. The Evaluator takes the first word of its output, and
        # would crash if there were none.
        must_print_hash = "hash" in step_name and not options.get("accept_failure")
        if must_print_hash and not step_result["output"].split():
            raise EvalStepError(f"{step_name}_failed", "sha256sum printed nothing.")
        env.last_output = step_result["output"]
        return step_result

    def _copy_file_from_container(
        self, *, env: Any, log_buf: list[dict[str, Any]], container_path: str, step_name: str, **options: Any
    ) -> str:
        """Returns the current branch's results.xml, which is the only file that the Evaluator copies out."""
        branch = self.current_branch
        self.branches_with_unexplained_junit_fault.discard(branch)
        log_entry = {
            "step": step_name,
            "command": f"read {container_path}",
            "wall_time": 0.0,
            "exception_info": "",
        }
        try:
            content: bytes = env.files.read(container_path, max_bytes=self.limits.results_bytes)
        except UnreadableFileError as error:
            check_branch_archive(self.harness_input.tests_folder / branch_archive_name(branch))
            # If the branch reached a limit, such as its time limit, that is why the file is missing. Its
            # output is then not searched for a missing package.
            package_line = None if env.reached_limit else missing_package_in_output(env.last_output)
            self._record_missing_package(package_line)
            if isinstance(error, MissingFileError) and not env.reached_limit and not package_line:
                self.branches_with_unexplained_junit_fault.add(branch)
            end_of_output = env.last_output[-_MAX_TEST_OUTPUT_LENGTH_IN_ERROR:]
            details = f"{error} {env.reached_limit}\n\n{end_of_output}".strip()
            log_buf.append(log_entry | {"output": details, "returncode": 1})
            raise EvalStepError(f"{step_name}_failed", details) from None
        xml = content.decode(errors="replace")
        self._check_results(xml, branch)
        self._record_missing_package(missing_package_in_xml(xml))
        log_buf.append(log_entry | {"output": xml, "returncode": 0})
        return xml

    # The remaining methods are our own.

    def _check_results(self, xml: str, branch: str) -> None:
        expected_test_count = None if self.harness_input.is_calibration else len(self.tests_by_branch[branch])
        try:
            check_results_xml(xml, branch, expected_test_count=expected_test_count)
        except EvalStepError as error:
            if error.error_code != TOO_MANY_RESULTS:
                self.branches_with_unexplained_junit_fault.add(branch)
            raise

    def _recording_if_asked(
        self, environment: ConfinedEnvironment, step_name: str
    ) -> AbstractContextManager[None]:
        if self.recorder is None or step_name != "run_tests":
            return nullcontext()
        return self.recorder.recording(environment.container, self.current_branch)

    def _start_build_environment(self, image: str, variables: dict[str, str]) -> ConfinedEnvironment:
        self.watcher.show_stage("Building")
        container = self._start_container(image, variables, network=False)
        if self.harness_input.moves_original_aside:
            container.run(["mv", ORIGINAL_IN_IMAGE, SAVED_ORIGINAL], timeout=_MOVE_TIMEOUT_SECONDS)
        return self._environment_of(container)

    def _start_branch_environment(self, image: str, variables: dict[str, str]) -> ConfinedEnvironment:
        branch_number = self.tests_branches.index(self.current_branch) + 1
        self.watcher.show_stage(f"Testing branch {branch_number} of {len(self.tests_branches)}")
        network = self.harness_input.tests_have_network
        variables = variables | OFFLINE_PIP_VARIABLES
        if network:
            variables |= ONLINE_PIP_VARIABLES
        container = self._start_container(image, variables, network=network)
        if network:
            pin_pytest(container)
        return self._environment_of(container)

    def _environment_of(self, container: Container) -> ConfinedEnvironment:
        return ConfinedEnvironment(
            container,
            prepared_image=self.harness_input.image,
            is_build=not self.current_branch,
            is_audited=self.harness_input.is_audited,
            background=self.background,
            scratch=self.harness_input.scratch,
        )

    def _start_container(self, image: str, variables: dict[str, str], *, network: bool) -> Container:
        return Container(
            self.engine,
            image,
            limits=self.limits,
            watcher=self.watcher,
            variables=variables,
            network=network,
            runs_tests=bool(self.current_branch),
        )

    def _explain_failed_step(
        self, error: EvalStepError, environment: ConfinedEnvironment, *, output_was_shown: bool
    ) -> None:
        """Names in the error any resource limit that the step reached, and shows the error in the log."""
        environment.container.shows_output = False
        self._record_reached_limit(environment)
        if environment.reached_limit and environment.reached_limit not in error.error_details:
            error.error_details += f"\n{environment.reached_limit}"
        if output_was_shown:
            self.watcher.show_output(f"\n{error.error_code}\n")
        else:
            end_of_details = error.error_details[-_MAX_STEP_OUTPUT_LENGTH_IN_ERROR:]
            self.watcher.show_output(f"\n{error.error_code}: {end_of_details}\n")

    def _record_reached_limit(self, environment: ConfinedEnvironment) -> None:
        """Finds out whether a failed step ran into a limit, and notes that in the result."""
        container = environment.container
        environment.reached_limit = container.end_reason or describe_reached_limit(container)
        if not environment.reached_limit:
            return
        subject = f"The branch {self.current_branch}" if self.current_branch else "The build"
        note = f"{subject}: {environment.reached_limit}"
        # The Evaluator tries a failed branch again, which can give the same note twice.
        if note not in self.limit_notes:
            self.limit_notes.append(note)
            self.result.warnings.append(note)

    def _record_missing_package(self, package_line: str | None) -> None:
        """Records the line that shows a missing package. Only a branch's latest attempt counts."""
        self.missing_packages.pop(self.current_branch, None)
        if package_line:
            self.missing_packages[self.current_branch] = package_line
