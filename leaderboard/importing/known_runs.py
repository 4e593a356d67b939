"""The site's runs and configurations in memory, so that a plan can count on earlier plans."""

from collections.abc import Iterable

from leaderboard.models import Configuration, Run


class KnownRuns:
    """Starts from the database. Nothing that is added here is saved."""

    def __init__(self) -> None:
        self.runs = {run.id: run for run in Run.objects.with_details()}
        self.configurations = {
            configuration.slug: configuration for configuration in Configuration.objects.all()
        }

    def add(self, run: Run) -> None:
        """Takes a planned run as published from here on."""
        self.runs[run.id] = run
        self.configurations[run.configuration_id] = run.configuration

    def other_runs_of(self, configuration: Configuration, run_id: str) -> list[Run]:
        return [run for run in self._other_runs(run_id) if run.configuration_id == configuration.slug]

    def other_runs_with(self, results_hash: str, run_id: str) -> list[str]:
        """Returns the ids of the other runs that have the very same results."""
        if not results_hash:
            return []
        return sorted(run.id for run in self._other_runs(run_id) if run.revision.results_hash == results_hash)

    def _other_runs(self, run_id: str) -> Iterable[Run]:
        return (run for run in self.runs.values() if run.id != run_id)
