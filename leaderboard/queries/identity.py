"""Tells which system a set of results tested, and whether two sets tested the same one.

A system is a model with its reasoning effort and its agent.
"""

from typing import Any, NamedTuple, Self

from leaderboard.core.names import agent_version_in, comparable_name, split_effort
from leaderboard.core.standard_set_up import SET_UP_FIELDS
from leaderboard.formats.manifest import Manifest
from leaderboard.models import Configuration, Run

# These are the fields that a manifest gives a configuration, apart from the model and the set-up.
DESCRIPTIVE_FIELDS = (
    "provider",
    "effort",
    "agent",
    "agent_version",
    "submitter",
    "release_date",
    "open_weights",
)


class System(NamedTuple):
    """What was tested. A value that is not stated is blank."""

    model: str
    effort: str
    agent: str

    @classmethod
    def from_manifest(cls, manifest: Manifest) -> Self:
        model, effort_in_name = split_effort(manifest.model)
        return cls(model=model, effort=manifest.effort or effort_in_name, agent=manifest.agent)

    @classmethod
    def from_configuration(cls, configuration: Configuration) -> Self:
        return cls(model=configuration.model, effort=configuration.effort, agent=configuration.agent)

    def __str__(self) -> str:
        name = self.model or "an unnamed model"
        if self.effort:
            name += f" ({self.effort})"
        return f"{name} in {self.agent}" if self.agent else name

    def contradicts(self, other: "System") -> bool:
        """Whether the two state different models, efforts or agents. A blank contradicts nothing."""
        return any(
            ours and theirs and comparable_name(ours) != comparable_name(theirs)
            for ours, theirs in zip(self, other, strict=True)
        )

    def matches(self, other: "System") -> bool:
        """Whether neither contradicts the other, and, if both name a model, their efforts are the same."""
        # A model that is named without an effort ran at its default one, which is an effort like any other.
        if self.model and other.model and comparable_name(self.effort) != comparable_name(other.effort):
            return False
        return not self.contradicts(other)


def _known_systems_of(run: Run) -> list[System]:
    """Returns the run's system as its configuration names it, and as its manifest does.

    The two differ if an admin has edited the configuration.
    """
    systems = [System.from_configuration(run.configuration)]
    if run.revision.manifest.model:
        systems.append(System.from_manifest(run.revision.manifest))
    return systems


def is_same_system(manifest: Manifest, run: Run) -> bool:
    """Whether the manifest's system matches the run's, in the sense of `System.matches`.

    This is not the opposite of `is_another_system`. Both are false if, for example, the models are the same
    but only one side states an effort.
    """
    return any(System.from_manifest(manifest).matches(system) for system in _known_systems_of(run))


def is_another_system(manifest: Manifest, run: Run) -> bool:
    """Whether the manifest states a model, an effort or an agent, and the run states a different one."""
    return all(System.from_manifest(manifest).contradicts(system) for system in _known_systems_of(run))


def submitter_of(run: Run) -> str:
    return run.revision.manifest.submitter or run.configuration.submitter


def has_same_submitter(manifest: Manifest, run: Run) -> bool:
    # For a headline run, results that name no submitter count as its submitter's. This lets an admin add task
    # scores to the run by importing a folder that has no manifest.
    if not manifest.submitter and not run.revision.has_task_scores:
        return True
    accepted_names = {run.revision.manifest.submitter.casefold(), submitter_of(run).casefold()}
    return manifest.submitter.casefold() in accepted_names


def stated_fields(manifest: Manifest, run_id: str) -> dict[str, Any]:
    """Returns the fields of a configuration for which the manifest, or the run's id, gives a value."""
    model, effort_in_name = split_effort(manifest.model)
    values = {name: getattr(manifest, name) for name in (*DESCRIPTIVE_FIELDS, *SET_UP_FIELDS)}
    values["model"] = model
    values["effort"] = manifest.effort or effort_in_name
    values["agent_version"] = manifest.agent_version or agent_version_in(run_id)
    return {name: value for name, value in values.items() if value not in ("", None)}
