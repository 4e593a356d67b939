"""Holds the site's runs and configurations in memory while imports are planned.

Each planned run is added, so that the next plan treats it as if it were already published.
"""

from collections.abc import Iterable, Mapping
from functools import cached_property

from leaderboard.core.near_copies import NearCopy
from leaderboard.importing.drafts import Draft
from leaderboard.models import Configuration, FormerRunId, Revision, Run
from leaderboard.queries.near_copies import NearCopyFinder


class KnownRuns:
    """The stored runs and configurations, plus the planned ones that `add` is given. It saves nothing."""

    def __init__(self) -> None:
        self.runs = {run.id: run for run in Run.objects.with_related_rows()}
        self.configurations = {
            configuration.slug: configuration for configuration in Configuration.objects.all()
        }

    @cached_property
    def _run_id_by_former_id(self) -> dict[str, str]:
        return dict(FormerRunId.objects.values_list("id", "run"))

    def current_id(self, run_id: str) -> str:
        """Returns the id of the run that once had this id. Any other id is returned as it is."""
        return self._run_id_by_former_id.get(run_id, run_id)

    @cached_property
    def _near_copy_finder(self) -> NearCopyFinder:
        return NearCopyFinder(run for run in self.runs.values() if run.revision_id is not None)

    def add(self, run: Run, score_by_task: Mapping[str, float | None]) -> None:
        """Makes later plans treat this planned run as if it were published."""
        if score_by_task and not run.simulated:
            self._near_copy_finder.scores_by_run[run.id] = self._near_copy_finder.as_array(score_by_task)
        self.runs[run.id] = run
        self.configurations[run.configuration_id] = run.configuration

    def other_runs_of(self, configuration: Configuration, run_id: str) -> list[Run]:
        """Returns the configuration's runs, apart from the one with this id."""
        return [run for run in self._other_runs(run_id) if run.configuration_id == configuration.slug]

    def other_runs_with(self, results_hash: str, run_id: str) -> list[str]:
        """Returns the ids of the runs that have this hash of results, apart from `run_id`."""
        if not results_hash:
            return []
        return sorted(run.id for run in self._other_runs(run_id) if run.revision.results_hash == results_hash)

    def near_copies_of(self, draft: Draft, run_id: str) -> dict[str, NearCopy]:
        """Returns, by run id, the runs whose task scores are nearly the draft's.

        The draft's own run, `run_id`, and simulated runs are not compared.
        """
        if not draft.results or draft.revision.origin == Revision.Origin.SIMULATION:
            return {}
        scores = self._near_copy_finder.as_array({result.task_id: result.score for result in draft.results})
        return self._near_copy_finder.near_copies_of(scores, [run.id for run in self._other_runs(run_id)])

    def _other_runs(self, run_id: str) -> Iterable[Run]:
        return (run for run in self.runs.values() if run.id != run_id)
