"""A run directory, a packaged submission or a registry entry: the same layout with more or fewer files."""

from collections import Counter
from dataclasses import replace

import msgspec

from leaderboard.core import flags
from leaderboard.core.display import first_few, plural
from leaderboard.core.errors import LeaderboardError, ProblemCollector, RetryableError
from leaderboard.core.evidence import Evidence
from leaderboard.core.metrics import METRICS, Metric
from leaderboard.core.names import one_line
from leaderboard.core.outcomes import Outcomes
from leaderboard.core.suite import Suite, branch_of
from leaderboard.formats import layout, stats
from leaderboard.formats.bundle import Bundle, Progress
from leaderboard.formats.corrections import Corrections
from leaderboard.formats.documents import load_json, load_yaml
from leaderboard.formats.evals import check_log, read_evaluation
from leaderboard.formats.headline import read_headline
from leaderboard.formats.manifest import Manifest, read_manifest
from leaderboard.formats.submission import (
    Catalogue,
    Submission,
    TaskResult,
    left_out_warning,
    skipped_task_warnings,
)


def read_run_folder(bundle: Bundle, catalogue: Catalogue, progress: Progress) -> Submission:
    return _Reader(bundle, catalogue).read(progress)


def check_without_scores(bundle: Bundle, catalogue: Catalogue) -> None:
    """The manifest and the stats of a run that has yet to be evaluated."""
    reader = _Reader(bundle, catalogue)
    with reader.problems.collecting():
        manifest_of(bundle, [])
    reader.add_stats()
    reader.problems.raise_any()


def manifest_of(bundle: Bundle, warnings: list[str]) -> Manifest:
    manifest, pointer = (
        load_yaml(bundle.read(name), name, bundle.limits.nesting) if name in bundle.files else {}
        for name in (layout.MANIFEST, layout.POINTER)
    )
    return read_manifest(manifest, pointer, warnings)


class _Reader:
    def __init__(self, bundle: Bundle, catalogue: Catalogue) -> None:
        self.bundle, self.catalogue = bundle, catalogue
        self.run = Submission(bundle.content_hash, warnings=list(bundle.warnings))
        self.problems = ProblemCollector()
        self.unknown: set[str] = set()
        self.score_file = self._stat_file("score")

    def read(self, progress: Progress) -> Submission:
        with self.problems.collecting():
            self.run.manifest = manifest_of(self.bundle, self.run.warnings)
        evaluated, claimed = self._eval_files(), self._stat(self.score_file)
        tasks = sorted({*evaluated, *claimed})
        for done, task in enumerate(tasks, 1):
            with self.problems.collecting():
                self.run.results[task] = self._result(task, evaluated.get(task), claimed.get(task))
            progress("Reading", done, len(tasks))
        self.add_stats()
        self._add_corrections()
        for task, name in layout.trajectory_files(self.bundle.files).items():
            if task in self.run.results:
                self.run.results[task].trajectory_blob = self.bundle.files[name].digest
        self.problems.raise_any()
        if not tasks and layout.HEADLINE in self.bundle.files:
            figures = read_headline(self.bundle.read(layout.HEADLINE), layout.HEADLINE)
            return replace(self.run, results={}, headline=figures)
        skipped = skipped_task_warnings(sorted(self.unknown), self.catalogue)
        if not tasks:
            what = (
                "results for no known task" if skipped else "no scores: no eval.json and no _stats/score.json"
            )
            raise LeaderboardError(f"{self.bundle.name} has {what}.", *skipped)
        self.run.warnings += skipped
        if evaluated and claimed:
            self._note_gap(sorted(claimed.keys() - evaluated.keys()), "a score but no eval.json")
            self._note_gap(sorted(evaluated.keys() - claimed.keys()), "an eval.json but no score")
        return self.run

    def _note_gap(self, tasks: list[str], what: str) -> None:
        if tasks:
            self.run.warnings.append(
                f"Not cross-checked, {plural(len(tasks), 'task')} with {what}: {first_few(tasks)}."
            )

    def _add_corrections(self) -> None:
        if (name := layout.CORRECTIONS) in self.bundle.files:
            with self.problems.collecting():
                self.run.corrections = load_json(self.bundle.read(name), name, Corrections)
        for task, carried in self.run.corrections.flags.items():
            if result := self.run.results.get(task):
                result.findings += [flags.Finding(code, one_line(text)) for code, text in carried.items()]

    def _is_known(self, task: str) -> bool:
        if task not in self.catalogue:
            self.unknown.add(task)
        return task in self.catalogue

    def _eval_files(self) -> dict[str, str]:
        found: dict[str, str] = {}
        for name, named_task in layout.eval_files(self.bundle.files):
            with self.problems.collecting():
                task = named_task or self._task_by_tests(name)
                if task in found and self.bundle.files[found[task]] != self.bundle.files[name]:
                    raise LeaderboardError(f"{found[task]} and {name} are both results for {task}. Keep one.")
                if self._is_known(task):
                    found[task] = name
        return found

    def _task_by_tests(self, name: str) -> str:
        """Tasks share some branch ids, so the tests' names decide."""
        tests = read_evaluation(self.bundle.read(name), name).records.keys()
        branches = set(map(branch_of, tests))
        related = ((task, suite) for task, suite in self.catalogue.items() if suite.branches & branches)
        best = Counter({task: len(tests & suite.positions.keys()) for task, suite in related}).most_common(2)
        if not best or (best[1:] and best[0][1] <= 2 * best[1][1]):
            raise LeaderboardError(f"{name} does not show which task it is for. Name it <task>.eval.json.")
        return best[0][0]

    def _find_stat_file(self, stat: str) -> str:
        """Returns the name of a stat's file, which is in _stats or else beside that folder."""
        files = self.bundle.files
        usual_name = layout.stat_file(stat)
        loose_name = f"{stat}.json"
        if loose_name not in files:
            return usual_name
        if usual_name not in files:
            return loose_name
        if files[usual_name] != files[loose_name]:
            raise LeaderboardError(f"{usual_name} and {loose_name} differ. Keep one.")
        return usual_name

    def _stat_file(self, stat: str) -> str:
        with self.problems.collecting():
            return self._find_stat_file(stat)
        return layout.stat_file(stat)

    def _stat(self, name: str) -> dict[str, msgspec.Raw]:
        values = {}
        if name in self.bundle.files:
            with self.problems.collecting():
                values = stats.read_stat(self.bundle.read(name), name)
        return {task: value for task, value in values.items() if self._is_known(task)}

    def _result(self, task: str, eval_file: str | None, raw_claim: msgspec.Raw | None) -> TaskResult:
        suite = self.catalogue[task]
        said = None if raw_claim is None else stats.parse_score(raw_claim, f"{self.score_file}, {task}")
        claim = Outcomes.of(said, suite) if isinstance(said, dict) else said
        if eval_file:
            return self._evaluated(eval_file, claim, suite)
        if isinstance(claim, Outcomes):
            return TaskResult(Evidence.TESTS, claim)
        return TaskResult(Evidence.TASK_SCORES, score=claim)

    def _evaluated(self, name: str, claim: Outcomes | float | None, suite: Suite) -> TaskResult:
        evaluation = read_evaluation(self.bundle.read(name), name)
        outcomes = Outcomes.of(evaluation.records, suite)
        mismatch = None if claim is None else flags.check_claim(claim, outcomes, suite)
        return TaskResult(
            Evidence.TESTS if claim is None or mismatch else Evidence.CONSISTENT,
            outcomes,
            error_code=evaluation.error_code,
            eval_blob=self.bundle.files[name].digest,
            log_blob=self._log_blob(layout.log_file(name)),
            findings=[
                *flags.check_errors(evaluation.error_code, evaluation.branch_errors, suite),
                *([mismatch] if mismatch else []),
            ],
        )

    def _log_blob(self, name: str) -> str:
        if (blob := self.bundle.files.get(name)) is None:
            return ""
        if blob.size > self.bundle.limits.parsed_bytes:
            self.run.warnings.append(f"{name} is kept, but it is too large for its failure text to be shown.")
            return ""
        check_log(self.bundle.read(name), name)
        return blob.digest

    def add_stats(self) -> None:
        for metric in METRICS:
            if metric.is_optional:
                self._add_optional_metric(metric)
            else:
                self._add_metric(metric)
        name = self._stat_file("languages")
        for task, value in self._stat(name).items():
            with self.problems.collecting():
                self._result_for(task).language = stats.parse_language(value, f"{name}, {task}")

    def _result_for(self, task: str) -> TaskResult:
        return self.run.results.setdefault(task, TaskResult())

    def _add_metric(self, metric: Metric) -> None:
        name = self._stat_file(metric.name)
        for task, value in self._stat(name).items():
            with self.problems.collecting():
                amount = stats.parse_amount(value, f"{name}, {task}")
                self._result_for(task).metrics[metric.name] = metric.to_stored(amount)

    def _add_optional_metric(self, metric: Metric) -> None:
        """Adds the metric's usable values, and warns about the others."""
        problems = []
        try:
            name = self._find_stat_file(metric.name)
            values = stats.read_stat(self.bundle.read(name), name) if name in self.bundle.files else {}
        except RetryableError:
            raise
        except LeaderboardError as error:
            self.run.warnings.append(left_out_warning(metric.name, error.messages))
            return
        for task, value in values.items():
            if not self._is_known(task):
                continue
            try:
                amount = stats.parse_amount(value, f"{name}, {task}")
            except LeaderboardError as error:
                problems += error.messages
            else:
                self._result_for(task).metrics[metric.name] = metric.to_stored(amount)
        if problems:
            self.run.warnings.append(left_out_warning(metric.name, problems))
