"""Reads a run directory, a packaged submission or a registry entry, which share one layout.

A "stat" is a file in the run's `_stats` folder that maps each task to a value, such as `_stats/cost.json`.
A "claim" is what the stat `score.json` says about a task: a score, or whether each test passed. If the task
also has an eval.json, the claim is checked against it.
"""

from collections import Counter
from dataclasses import replace

import msgspec

from leaderboard.core import flags
from leaderboard.core.claims import check_claim
from leaderboard.core.display import first_few, plural
from leaderboard.core.errors import LeaderboardError, ProblemCollector
from leaderboard.core.evidence import Evidence
from leaderboard.core.names import one_line
from leaderboard.core.outcomes import Outcomes
from leaderboard.core.suite import Suite, branch_of
from leaderboard.formats import layout, stats
from leaderboard.formats.bundle import Bundle, Progress
from leaderboard.formats.corrections import read_corrections
from leaderboard.formats.evals import check_log, read_eval_statuses
from leaderboard.formats.headline import read_headline
from leaderboard.formats.manifest_files import read_bundle_manifest
from leaderboard.formats.optional_files import without_lfs_pointers
from leaderboard.formats.run_stats import add_stats
from leaderboard.formats.submission import (
    Catalogue,
    Submission,
    TaskResult,
    left_out_warning,
    skipped_task_warnings,
)
from leaderboard.formats.trajectory_set_up import with_trajectory_set_up

# An eval.json that names no task is matched to the task with which it shares the most tests.
# That task must share more than this many times as many tests as the runner-up does.
_CLEAR_MATCH_FACTOR = 2


def read_run_folder(bundle: Bundle, catalogue: Catalogue, progress: Progress) -> Submission:
    return _RunFolderReader(bundle, catalogue).read(progress)


def check_without_scores(bundle: Bundle, catalogue: Catalogue) -> None:
    """Checks the manifest and the stats of a run that has no scores yet, because it is still to be evaluated.

    It raises one error that lists all their problems.
    """
    reader = _RunFolderReader(bundle, catalogue)
    with reader.problems.collecting():
        read_bundle_manifest(bundle, warnings=[])
    reader.add_stats()
    reader.problems.raise_any()


class _RunFolderReader:
    """Builds a submission file by file, and collects the problems so that one error can list them all."""

    def __init__(self, bundle: Bundle, catalogue: Catalogue) -> None:
        self.bundle = without_lfs_pointers(bundle)
        self.catalogue = catalogue
        self.submission = Submission(content_hash=bundle.content_hash, warnings=list(self.bundle.warnings))
        self.problems = ProblemCollector()
        self.unknown_tasks: set[str] = set()
        self.eval_log_problems: list[str] = []
        self.score_file = self._stat_file("score")

    def read(self, progress: Progress) -> Submission:
        with self.problems.collecting():
            self.submission.manifest = read_bundle_manifest(self.bundle, self.submission.warnings)
        eval_files = self._eval_file_by_task()
        claims = self._read_stat(self.score_file)
        scored_tasks = sorted({*eval_files, *claims})
        for done, task in enumerate(scored_tasks, 1):
            with self.problems.collecting():
                self.submission.results[task] = self._read_result(
                    task, eval_files.get(task), claims.get(task)
                )
            progress("Reading", done, len(scored_tasks))
        if self.eval_log_problems:
            self.submission.warnings.append(left_out_warning("failure text", self.eval_log_problems))
        self.add_stats()
        self._add_corrections()
        self._add_trajectories()
        self._add_solutions()
        self.problems.raise_any()

        if not scored_tasks:
            return self._read_headline_only()
        self.submission.warnings += skipped_task_warnings(sorted(self.unknown_tasks), self.catalogue)
        if eval_files and claims:
            self._warn_not_cross_checked(claims.keys() - eval_files.keys(), "a score but no eval.json")
            self._warn_not_cross_checked(eval_files.keys() - claims.keys(), "an eval.json but no score")
        return self.submission

    def _read_headline_only(self) -> Submission:
        """Returns the run with the figures from its headline.json, or raises an error if it has none."""
        if layout.HEADLINE_FILE in self.bundle.files:
            figures = read_headline(self.bundle.read(layout.HEADLINE_FILE), layout.HEADLINE_FILE)
            return replace(self.submission, results={}, headline=figures)
        if self.unknown_tasks:
            warnings = skipped_task_warnings(sorted(self.unknown_tasks), self.catalogue)
            raise LeaderboardError(f"{self.bundle.name} has results for no known task.", *warnings)
        raise LeaderboardError(f"{self.bundle.name} has no scores: no eval.json and no _stats/score.json.")

    def _warn_not_cross_checked(self, tasks: set[str], cause: str) -> None:
        if tasks:
            self.submission.warnings.append(
                f"Not cross-checked, {plural(len(tasks), 'task')} with {cause}: {first_few(sorted(tasks))}."
            )

    def _add_corrections(self) -> None:
        if layout.CORRECTIONS_FILE not in self.bundle.files:
            return
        with self.problems.collecting():
            data = self.bundle.read(layout.CORRECTIONS_FILE)
            self.submission.corrections = read_corrections(data, layout.CORRECTIONS_FILE)
        for task, message_by_code in self.submission.corrections.flags.items():
            if task in self.submission.results:
                self.submission.results[task].findings += [
                    flags.Finding(code=code, message=one_line(message))
                    for code, message in message_by_code.items()
                ]

    def _add_trajectories(self) -> None:
        """Gives each result its trajectory, and adds the set-up that trajectories state to the manifest."""
        file_names = []
        for task, file_name in layout.trajectory_files(self.bundle.files).items():
            if task in self.submission.results:
                self.submission.results[task].trajectory_blob = self.bundle.files[file_name].digest
                file_names.append(file_name)
        self.submission.manifest_as_written = self.submission.manifest
        self.submission.manifest = with_trajectory_set_up(
            self.submission.manifest, self.bundle, file_names, self.submission.warnings
        )

    def _add_solutions(self) -> None:
        for task, file_name in layout.solution_files(self.bundle.files).items():
            if task in self.submission.results:
                self.submission.results[task].solution_blob = self.bundle.files[file_name].digest

    def _accept_task(self, task: str) -> bool:
        """Returns whether the catalogue has the task. An unknown task is remembered for a later warning."""
        if task in self.catalogue:
            return True
        self.unknown_tasks.add(task)
        return False

    def _eval_file_by_task(self) -> dict[str, str]:
        file_by_task: dict[str, str] = {}
        for file_name, task_in_path in layout.eval_files(self.bundle.files):
            with self.problems.collecting():
                task = task_in_path or self._identify_task(file_name)
                earlier_file_name = file_by_task.get(task)
                if earlier_file_name and self.bundle.files[earlier_file_name] != self.bundle.files[file_name]:
                    raise LeaderboardError(
                        f"{earlier_file_name} and {file_name} are both results for {task}. Keep one."
                    )
                if self._accept_task(task):
                    file_by_task[task] = file_name
        return file_by_task

    def _identify_task(self, eval_file: str) -> str:
        """Returns the task whose test names best match those in an eval.json.

        Branch ids alone cannot identify a task, because several tasks share them.
        """
        tests = read_eval_statuses(self.bundle.read(eval_file), eval_file).status_by_test.keys()
        branches = set(map(branch_of, tests))
        shared_test_counts: Counter[str] = Counter()
        for task, suite in self.catalogue.items():
            if suite.branches & branches:
                shared_test_counts[task] = len(tests & suite.positions.keys())
        match shared_test_counts.most_common(2):
            case [(only_task, _)]:
                return only_task
            case [(best_task, best_count), (_, next_count)] if best_count > _CLEAR_MATCH_FACTOR * next_count:
                return best_task
        raise LeaderboardError(f"{eval_file} does not show which task it is for. Name it <task>.eval.json.")

    def _read_result(self, task: str, eval_file: str | None, raw_claim: msgspec.Raw | None) -> TaskResult:
        location = f"{self.score_file}, {task}"
        score = None if raw_claim is None else stats.parse_score(raw_claim, location)
        # A suite is slow to unpack, so it is loaded only if the result has the outcomes of single tests.
        if eval_file:
            suite = self.catalogue[task]
            claim = self._claimed_outcomes(location, score, suite) if isinstance(score, dict) else score
            return self._read_eval_file(eval_file, claim, suite)
        if isinstance(score, dict):
            outcomes = self._claimed_outcomes(location, score, self.catalogue[task])
            return TaskResult(evidence=Evidence.TESTS, outcomes=outcomes)
        return TaskResult(evidence=Evidence.TASK_SCORES, score=score)

    def _claimed_outcomes(self, location: str, passed_by_test: dict[str, bool], suite: Suite) -> Outcomes:
        self.bundle.limits.check_unlisted_tests(location, passed_by_test, suite)
        return Outcomes.from_passes(passed_by_test, suite)

    def _read_eval_file(self, file_name: str, claim: Outcomes | float | None, suite: Suite) -> TaskResult:
        statuses = read_eval_statuses(self.bundle.read(file_name), file_name)
        self.bundle.limits.check_unlisted_tests(file_name, statuses.status_by_test, suite)
        outcomes = Outcomes.from_statuses(statuses.status_by_test, suite)
        findings = list(flags.check_errors(statuses.error_code, statuses.branch_errors, suite))
        evidence = Evidence.TESTS
        if claim is not None:
            checked_claim = check_claim(claim, outcomes, suite)
            outcomes = checked_claim.outcomes_to_score
            findings += checked_claim.findings
            if checked_claim.agrees:
                evidence = Evidence.CONSISTENT
        return TaskResult(
            evidence=evidence,
            outcomes=outcomes,
            error_code=statuses.error_code,
            eval_blob=self.bundle.files[file_name].digest,
            log_blob=self._checked_log_digest(layout.log_file(file_name)),
            findings=findings,
        )

    def _checked_log_digest(self, file_name: str) -> str:
        """Returns the digest of an eval.log.json, or a blank if it is missing, unusable or too large."""
        blob = self.bundle.files.get(file_name)
        if blob is None:
            return ""
        if blob.size > self.bundle.limits.parsed_bytes:
            self.submission.warnings.append(
                f"{file_name} is kept, but it is too large for its failure text to be shown."
            )
            return ""
        data = self.bundle.read(file_name)
        try:
            check_log(data, file_name)
        except LeaderboardError as error:
            self.eval_log_problems += error.messages
            return ""
        return blob.digest

    def add_stats(self) -> None:
        add_stats(self.submission, self.bundle, self._accept_task, self.problems)

    def _stat_file(self, stat_name: str) -> str:
        """Returns the path of a stat's file, such as `_stats/score.json`.

        If the run has both that file and a different `score.json` outside `_stats`, a problem is recorded.
        """
        with self.problems.collecting():
            return layout.find_stat_file(self.bundle.files, stat_name)
        return layout.stat_file(stat_name)

    def _read_stat(self, file_name: str) -> dict[str, msgspec.Raw]:
        """Returns the unparsed value of each known task in a stat's file, or {} if the file is missing."""
        values = {}
        if file_name in self.bundle.files:
            with self.problems.collecting():
                values = stats.read_stat(self.bundle.read(file_name), file_name)
        return {task: value for task, value in values.items() if self._accept_task(task)}
