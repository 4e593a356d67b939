"""Describes a run before and after a change, so that the history can give the old and new values."""

from dataclasses import dataclass

from django.db.models import Field
from django.utils.text import capfirst

from leaderboard.core import display
from leaderboard.core.changed_values import RecordedChange, RecordedValue
from leaderboard.core.figures import Figures
from leaderboard.models import Configuration, Run
from leaderboard.queries.scored_runs import score_runs

_NOT_STATED_TEXT = "not stated"
_UNKNOWN_FIGURE_TEXT = "unknown"
_LABEL_AND_FORMAT_BY_FIGURE = {
    "resolved": ("Resolved", display.percent),
    "almost": ("Almost", display.percent),
    "pass_rate": ("Pass rate", display.percent),
    "cost_per_task": ("Cost a task", display.dollars),
    "calls_per_task": ("Calls a task", display.number),
    "tasks_attempted": ("Tasks attempted", display.number),
}
# When a run gets another revision, the history lists these figures even if they stay the same.
_MAIN_FIGURES = ("resolved", "almost", "pass_rate")


@dataclass(frozen=True)
class RunState:
    """A run with its board, configuration and revision, and its figures on that board, at one moment."""

    run: Run
    figures: Figures

    @classmethod
    def stored(cls, run_id: str) -> "RunState":
        """Reads the run afresh from the database."""
        run = Run.objects.with_related_rows().get(pk=run_id)
        [scored_run] = score_runs([run], run.board)
        return cls(run=run, figures=scored_run.figures)


def changes_between(before: RunState, after: RunState) -> list[RecordedChange]:
    """Returns the old and new value of each field that differs, such as the board, the model or a figure."""
    has_another_revision = before.run.revision_id != after.run.revision_id
    old_labels_and_texts = _labels_and_texts(before)
    changes = []
    for field, (label, new_text) in _labels_and_texts(after).items():
        _, old_text = old_labels_and_texts[field]
        is_always_listed = (
            has_another_revision and field in _MAIN_FIGURES and new_text != _UNKNOWN_FIGURE_TEXT
        )
        if old_text != new_text or is_always_listed:
            changes.append(
                RecordedChange(
                    field=field,
                    label=label,
                    before=_recorded_value(old_text, before.run),
                    after=_recorded_value(new_text, after.run),
                )
            )
    return changes


def _recorded_value(text: str, run: Run) -> RecordedValue:
    return RecordedValue(text=text, board_slug=run.board_id, configuration_slug=run.configuration_id)


def _labels_and_texts(state: RunState) -> dict[str, tuple[str, str]]:
    """Returns the label and the wording of each field, by its name in the API."""
    run = state.run
    texts = {"board": ("Board", run.board_id), "configuration": ("Configuration", run.configuration_id)}
    for field in Configuration._meta.get_fields():
        if isinstance(field, Field) and field.editable and not field.primary_key:
            value = getattr(run.configuration, field.name)
            texts[field.name] = (str(capfirst(field.verbose_name)), _as_text(value))
    texts["evidence"] = ("Evidence", run.evidence.label.lower())
    for name, (label, format_figure) in _LABEL_AND_FORMAT_BY_FIGURE.items():
        figure = getattr(state.figures, name)
        texts[name] = (label, _UNKNOWN_FIGURE_TEXT if figure is None else format_figure(figure))
    return texts


def _as_text(value: object) -> str:
    if value is None or value == "":
        return _NOT_STATED_TEXT
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:g}"
    return str(value)
