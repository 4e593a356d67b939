"""Upstream's Evaluator in our containers. Every private name of it that we rely on is in this file."""

import posixpath
import tarfile
import zlib
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from programbench.eval.eval import Evaluator
from programbench.exceptions import EvalStepError

from leaderboard.core import bitset
from leaderboard.core.errors import LeaderboardError
from leaderboard.core.suite import Suite
from leaderboard.formats.task_files import archive_name
from scoring.harness.audit import audit
from scoring.harness.results import check_results, missing_package
from scoring.sandbox.box import Box, UnreadableError, Watcher
from scoring.sandbox.engine import Engine, EngineError
from scoring.sandbox.images import OFFLINE_PIP
from scoring.sandbox.limits import SandboxLimits

_NEARLY_FULL = 2**28


@dataclass(frozen=True)
class Assignment:
    task: str
    suite: Suite
    image: str
    solution: Path
    # Holds tests/<branch>.tar.gz.
    tests: Path
    clean_hashes: list[str]
    network: bool


@dataclass
class Verdict:
    # Upstream's eval.json.
    result: dict[str, Any] = field(default_factory=dict)
    audit: list[str] = field(default_factory=list)
    # By branch, the line that shows a missing package.
    wanting: dict[str, str] = field(default_factory=dict)
    # The limits that it ran into.
    notes: list[str] = field(default_factory=list)


def upstream_arguments(job: Assignment, cpus: int) -> dict[str, Any]:
    """As `eval_batch._evaluate_instance` builds them."""
    suite = job.suite
    tests: dict[str, list[str]] = {branch: [] for branch in sorted(suite.branches - suite.ignored_branches)}
    for at in bitset.to_positions(suite.listed):
        branch, _, name = suite.names[at].partition("/")
        tests.get(branch, []).append(name)
    image, _, tag = job.image.rpartition(":")
    return {
        "image_name": image,
        "image_tag": tag,
        "solution_branch": "submission",
        "submission_archive": job.solution,
        "blob_dir": job.tests,
        "tests_branches": list(tests),
        "tests_by_branch": tests,
        "ignored_tests": {suite.names[at] for at in bitset.to_positions(suite.excluded)},
        "ignored_branches": set(suite.ignored_branches),
        "remove_hashes": job.clean_hashes,
        # It becomes part of an image's name.
        "instance_id": job.task.lower(),
        "docker_cpus": cpus,
        "branch_workers": 1,
    }


def evaluate(job: Assignment, engine: Engine, limits: SandboxLimits, watcher: Watcher) -> Verdict:
    # The audit and the removal of containers go on beside the tests. One thread, so they keep their order.
    with ThreadPoolExecutor(1) as background:
        evaluator = _Confined(job, engine, limits, watcher, background)
        try:
            evaluator.verdict.result = evaluator.run().model_dump()
        except RuntimeError as error:
            if "blackhole" not in str(error):
                raise
            raise LeaderboardError(f"The task's image must run as root, and have bash: {error}") from None
    evaluator.verdict.audit = [finding for done in evaluator.audits for finding in done.result()]
    # These steps run only our own commands, so a missing one is the image's fault.
    failed = next(
        (step for step in reversed(evaluator.result.log) if step["step"] in ("wipe_workspace", "seed_git")),
        None,
    )
    if (
        failed
        and failed["returncode"]
        and (failed["step"] == "wipe_workspace" or failed["returncode"] == 127)
    ):
        raise LeaderboardError(
            f"The task's image failed the step {failed['step']}: {failed['output'][-300:]}"
        )
    return evaluator.verdict


class _Environment:
    """A Box with the methods of upstream's ContainerEnvironment."""

    def __init__(
        self, box: Box, building: bool, background: Executor, audits: list[Future[list[str]]]
    ) -> None:
        self.box, self.building, self.background, self.audits = box, building, background, audits
        self.last_output = self.limit = ""

    def execute(self, command: str, *, timeout: int | None = None) -> dict[str, Any]:
        # Bytecode that an honest build writes outside the workspace could not be told from a planted file.
        variables = {"PYTHONDONTWRITEBYTECODE": "1", **OFFLINE_PIP} if self.building else None
        code, output = self.box.run(["bash", "-lc", command], timeout or 600, variables)
        self._check_disk(code, output, if_unknown=False)
        return {"output": output, "returncode": code, "exception_info": self.box.ended}

    def _check_disk(self, code: int, output: str, if_unknown: bool) -> None:
        """A solution can print the same words, so where the engine's disk can be seen, that decides."""
        if code and "No space left on device" in output:
            free = self.box.engine.free_bytes()
            if if_unknown if free is None else free < _NEARLY_FULL:
                raise EngineError("The Docker engine's disk is full. Free some space, and try again.")

    def copy_in(self, local: Path, path: str) -> None:
        self.box.put(local, path)

    def copy_in_tar(self, archive: Path, folder: str) -> None:
        code, output = self.box.unpack(archive)
        self._check_disk(code, output, if_unknown=True)
        if code and not self.building:
            _check_sound(archive)
        if code:
            raise EvalStepError(
                "unpack_submission_failed" if self.building else "unpack_tests_failed", output
            )

    def commit(self, name: str) -> None:
        # Stopped first, or a process that the build left could change files after the audit.
        self.box.stop("The build is over.")
        self.box.commit(name)
        self.audits.append(self.background.submit(audit, self.box))

    def cleanup(self) -> None:
        self.background.submit(self.box.remove)


def _check_sound(archive: Path) -> None:
    try:
        with tarfile.open(archive, "r:gz") as file:
            names = {posixpath.normpath(name) for name in file.getnames()}
    except (tarfile.TarError, zlib.error, EOFError, OSError):
        raise LeaderboardError(
            f"The test archive {archive.name} is damaged. Load or download it again."
        ) from None
    if "eval/run.sh" not in names:
        raise LeaderboardError(
            f"The test archive {archive.name} has no eval/run.sh. Mend it, and load it again."
        )


class _Confined(Evaluator):
    def __init__(
        self, job: Assignment, engine: Engine, limits: SandboxLimits, watcher: Watcher, background: Executor
    ) -> None:
        super().__init__(**upstream_arguments(job, limits.cpus))
        self.job, self.engine, self.limits, self.watcher = job, engine, limits, watcher
        self.verdict, self.background = Verdict(), background
        self.audits: list[Future[list[str]]] = []
        self.branch = ""

    def _new_env(self, image: str, *, serial_pytest: bool = False) -> Any:
        building = not self.branch
        network = self.job.network and not building
        variables = {
            "PYTEST_ADDOPTS": "--max-worker-restart=4",
            "PYTEST_XDIST_AUTO_NUM_WORKERS": "1" if serial_pytest else str(self.limits.cpus),
        }
        if not building:
            variables |= OFFLINE_PIP | ({"PIP_NO_INDEX": "0"} if network else {})
        self.watcher.stage("Building" if building else self._testing())
        box = Box(self.engine, image, self.limits, self.watcher, variables, network)
        return _Environment(box, building, self.background, self.audits)

    def _testing(self) -> str:
        return f"Testing branch {self.tests_branches.index(self.branch) + 1} of {len(self.tests_branches)}"

    def _evaluate_branch(self, branch: str, image: str) -> None:
        self.branch = branch
        super()._evaluate_branch(branch, image)

    def _run_step(self, command: str, *, env: Any, step_name: str, **options: Any) -> dict[str, Any]:
        if seconds := {"compile": self.limits.build_seconds, "run_tests": self.limits.branch_seconds}.get(
            step_name
        ):
            options["timeout"] = seconds
            self.watcher.output(f"\n--- {self.branch or 'compile.sh'} ---\n")
        env.box.echo = bool(seconds)
        try:
            ran: dict[str, Any] = super()._run_step(command, env=env, step_name=step_name, **options)
        except EvalStepError as error:
            self._note_limit(env)
            if env.limit not in error.error_details:
                error.error_details += f"\n{env.limit}"
            self.watcher.output(
                f"\n{error.error_code}{'' if seconds else ': ' + error.error_details[-300:]}\n"
            )
            raise
        if step_name == "run_tests" and ran["returncode"]:
            self._note_limit(env)
        if "hash" in step_name and not options.get("accept_failure") and not ran["output"].split():
            raise EvalStepError(f"{step_name}_failed", "sha256sum printed nothing.")
        env.box.echo, env.last_output = False, ran["output"]
        return ran

    def _copy_file_from_container(
        self,
        *,
        env: Any,
        log_buf: list[dict[str, Any]],
        container_path: str,
        step_name: str,
        **options: Any,
    ) -> str:
        entry = {
            "step": step_name,
            "command": f"read {container_path}",
            "wall_time": 0.0,
            "exception_info": "",
        }
        try:
            xml: str = env.box.read(container_path, self.limits.results_bytes).decode(errors="replace")
        except UnreadableError as error:
            _check_sound(self.job.tests / archive_name(self.branch))
            cause = env.limit
            self._note_want(None if cause else missing_package(env.last_output, None))
            details = f"{error} {cause}\n\n{env.last_output[-3000:]}".strip()
            log_buf.append(entry | {"output": details, "returncode": 1})
            raise EvalStepError(f"{step_name}_failed", details) from None
        check_results(xml, self.branch, len(self.tests_by_branch[self.branch]))
        self._note_want(missing_package("", xml))
        log_buf.append(entry | {"output": xml, "returncode": 0})
        return xml

    def _note_limit(self, env: _Environment) -> None:
        env.box.echo = False
        env.limit = env.box.ended or env.box.limits_reached()
        note = f"{f'The branch {self.branch}' if self.branch else 'The build'}: {env.limit}"
        if env.limit and note not in self.verdict.notes:
            self.verdict.notes.append(note)
            self.result.warnings.append(note)

    def _note_want(self, line: str | None) -> None:
        self.verdict.wanting.pop(self.branch, None)
        if line:
            self.verdict.wanting[self.branch] = line
