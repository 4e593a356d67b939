"""Filters a trajectory's steps, and prepares them for display, by shortening long texts where asked."""

from collections.abc import Iterator
from dataclasses import dataclass

from django import forms

from leaderboard.behaviour.classes import CommandClass
from leaderboard.core.display import without_middle
from leaderboard.formats.trajectories import Step
from leaderboard.queries.filtering import OneOf, Parameters
from leaderboard.queries.lookups import NotFoundError
from leaderboard.queries.trajectories.loading import LoadedTrajectory
from leaderboard.queries.trajectories.signals import STEPS_BY_SIGNAL

# In a list of steps, a text with more characters than this is shown without its middle.
MAX_TEXT_LENGTH = 20_000
MAX_SEARCH_LENGTH = 2000


@dataclass(frozen=True, kw_only=True)
class ShownAction:
    """One command or tool call. `output` is None if the trajectory does not record one."""

    command: str
    output: str | None
    exit_code: int | None
    failed: bool
    timed_out: bool
    # This is the kind of command. It is None if the action is only an output, with no command.
    command_class: CommandClass | None
    # A tool that reads or writes a file gives its `path`, and one that writes gives the `written` text.
    path: str
    written: str


@dataclass(frozen=True, kw_only=True)
class ShownStep:
    """One reply of the model, with what it ran. `cut` is true if the middle of a long text is left out."""

    number: int
    text: str
    reasoning: str
    actions: list[ShownAction]
    # This is any text that the model was sent after the step, other than its actions' outputs.
    follow_up: str
    seconds_from_start: float | None
    # A delegated step was made by a second agent, to which the main one handed some work.
    delegated: bool
    # This is true if the model's reply held no valid command, so that the agent software rejected it.
    format_error: bool
    cut: bool


class StepFilters(Parameters):
    q = forms.CharField(
        required=False,
        max_length=MAX_SEARCH_LENGTH,
        help_text="Only the steps that hold this text, in any letter case.",
    )
    command_class = OneOf(CommandClass, "Only the steps with a command of this class.")
    signal = OneOf(STEPS_BY_SIGNAL, "Only the steps that this signal counts, such as those that timed out.")

    @property
    def is_filtered(self) -> bool:
        return any(self.cleaned_data[name] for name in StepFilters.base_fields)

    def apply(self, loaded: LoadedTrajectory) -> list[Step]:
        steps = loaded.trajectory.steps
        command_class = self.cleaned_data["command_class"]
        if command_class:
            steps = [step for step in steps if command_class in command_classes(step, loaded)]
        if self.cleaned_data["signal"]:
            steps_of = STEPS_BY_SIGNAL[self.cleaned_data["signal"]]
            numbers = set(steps_of(loaded.summary) or ())
            steps = [step for step in steps if step.number in numbers]
        search = self.cleaned_data["q"].casefold()
        if search:
            steps = [step for step in steps if any(search in text.casefold() for text in _texts_of(step))]
        return steps


def command_classes(step: Step, loaded: LoadedTrajectory) -> list[CommandClass | None]:
    """Returns the class of each of a step's actions, or None for one that is only an output."""
    classes = zip(step.actions, loaded.classes_by_step[step.number], strict=True)
    return [command_class if action.command else None for action, command_class in classes]


def find_step(loaded: LoadedTrajectory, number: int) -> Step:
    steps = loaded.trajectory.steps
    if not 1 <= number <= len(steps):
        raise NotFoundError(f"This trajectory has no step {number}.")
    return steps[number - 1]


def shown_step(step: Step, loaded: LoadedTrajectory, *, whole: bool) -> ShownStep:
    """Returns the step as pages and the API give it. Unless `whole` is set, its long texts are cut."""

    def text_to_show(text: str) -> str:
        return text if whole else cut_if_long(text)

    actions = [
        ShownAction(
            command=text_to_show(action.command),
            output=action.output and text_to_show(action.output),
            exit_code=action.exit_code,
            failed=action.failed,
            timed_out=action.timed_out,
            command_class=command_class,
            path=text_to_show(action.path),
            written=text_to_show(action.written),
        )
        for action, command_class in zip(step.actions, command_classes(step, loaded), strict=True)
    ]
    return ShownStep(
        number=step.number,
        text=text_to_show(step.text),
        reasoning=text_to_show(step.reasoning),
        actions=actions,
        follow_up=text_to_show(step.follow_up),
        seconds_from_start=step.time,
        delegated=step.delegated,
        format_error=step.format_error,
        cut=not whole and any(len(text) > MAX_TEXT_LENGTH for text in _texts_of(step)),
    )


def cut_if_long(text: str) -> str:
    """Replaces the middle of a text that is over MAX_TEXT_LENGTH with a note of one line."""
    return without_middle(text, MAX_TEXT_LENGTH, around_note="\n")


def _texts_of(step: Step) -> Iterator[str]:
    yield from (step.text, step.reasoning, step.follow_up)
    for action in step.actions:
        yield from (action.command, action.output or "", action.written)
