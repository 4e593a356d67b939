"""Defines the forms of the staff pages."""

from typing import Any

from django import forms
from django.utils import timezone

from leaderboard.core.names import MAX_LENGTH, is_web_address, one_line
from leaderboard.core.standard_set_up import MAX_SET_UP_NUMBER
from leaderboard.formats.corrections import MAX_REASON_LENGTH
from leaderboard.formats.headline import ReportedFigures
from leaderboard.formats.import_options import APPLY_STRIKES, IGNORE_STRIKES, ImportOptions
from leaderboard.formats.manifest import Manifest
from leaderboard.formats.stats import MAX_AMOUNT
from leaderboard.formats.submission import Submission
from leaderboard.models import Board, Configuration, Task
from leaderboard.models.fields import validate_id
from leaderboard.web.widgets import YesNoOrNotStated


def _text_field(label: str | None = None, required: bool = False, **options: Any) -> forms.CharField:
    return forms.CharField(label=label, required=required, max_length=MAX_LENGTH, **options)


def _percent_field(label: str, required: bool = True) -> forms.FloatField:
    return forms.FloatField(label=f"{label}, %", required=required, min_value=0, max_value=100)


def _date_picker() -> forms.DateInput:
    return forms.DateInput(attrs={"type": "date"}, format="%Y-%m-%d")


class SiteForm(forms.Form):
    """A form whose labels have no colon after them."""

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.label_suffix = ""


class FileForm(SiteForm):
    file = forms.FileField()


class PublishForm(SiteForm):
    """The form in which an admin edits how an uploaded run will be published: its id, board, model and so on.

    Its initial values are those of the uploaded manifest, overridden by any options saved earlier. Only the
    fields that the admin changes are added to those options.
    """

    id = _text_field(
        "Run id", validators=[validate_id], help_text="If blank, it comes from the files or the model’s name."
    )
    # A hidden field sends back the board that was shown, so the form can tell whether the admin changed it.
    board = forms.ChoiceField(required=False, show_hidden_initial=True)
    configuration = forms.ChoiceField(
        required=False, help_text="The ranking shows the mean of a configuration’s runs as one row."
    )
    replace = forms.BooleanField(required=False, label="Replace the results that this id has")
    # The uploaded files may list strikes. A strike applies to every run, so the admin can leave them out.
    strikes = forms.ChoiceField(
        required=False,
        label="The strikes in its files",
        choices=[
            ("", "Make them if no other run changes"),
            (APPLY_STRIKES, "Make them"),
            (IGNORE_STRIKES, "Leave them out"),
        ],
    )

    model = _text_field()
    provider = _text_field()
    effort = _text_field("Reasoning effort")
    agent = _text_field(help_text="For a person, write: none")
    agent_version = _text_field()
    submitter = _text_field()
    release_date = forms.DateField(required=False, widget=_date_picker())
    open_weights = forms.NullBooleanField(required=False, widget=YesNoOrNotStated)
    time_limit_hours = forms.FloatField(
        label="Time limit, hours",
        required=False,
        min_value=0,
        max_value=MAX_SET_UP_NUMBER,
        widget=forms.NumberInput(attrs={"placeholder": "Not stated"}),
    )
    attempts = forms.IntegerField(
        required=False,
        min_value=1,
        max_value=MAX_SET_UP_NUMBER,
        widget=forms.NumberInput(attrs={"placeholder": "Not stated"}),
    )
    custom_prompt = forms.NullBooleanField(required=False, widget=YesNoOrNotStated)
    internet = forms.NullBooleanField(required=False, widget=YesNoOrNotStated, label="Internet access")
    test_feedback = forms.NullBooleanField(required=False, widget=YesNoOrNotStated)

    def __init__(
        self, data: Any, *, options: ImportOptions, manifest: Manifest, board_slug: str = ""
    ) -> None:
        self.options = options
        initial = vars(options) | vars(options.applied_to(manifest))
        initial["id"] = options.id or manifest.submission_id
        initial["board"] = board_slug
        super().__init__(data, initial=initial)
        simulated = bool(manifest.simulated)
        boards = Board.objects.filter(simulated=simulated).in_menu_order()
        self._set_choices("board", dict(boards.values_list("slug", "name")))
        self._set_choices("configuration", _configuration_choices(options.configuration, simulated))

    def _set_choices(self, name: str, label_by_value: dict[str, str]) -> None:
        field = self.fields[name]
        assert isinstance(field, forms.ChoiceField)
        field.choices = list(label_by_value.items())

    @property
    def manifest_fields(self) -> list[forms.BoundField]:
        """Returns the fields that say what was tested, such as the model and the agent."""
        return [field for field in self if hasattr(Manifest, field.name)]

    def untick_replace(self) -> None:
        """Clears the Replace checkbox in the posted data, so that the form is shown again without it."""
        self.data = {name: self.data[name] for name in self.data if name != "replace"}

    def edited_options(self) -> ImportOptions:
        return self.options.edited({name: self.cleaned_data[name] for name in self.changed_data})


def _configuration_choices(requested_slug: str, simulated: bool) -> dict[str, str]:
    # The blank choice names no configuration, and leaves it to the import to work out the run's own.
    labels = {"": "Its own"}
    if requested_slug:
        # A command or a script may have asked for a configuration that does not exist yet.
        labels[requested_slug] = requested_slug
    stored_labels = {
        configuration.slug: f"{configuration} · {configuration.slug}"
        for configuration in Configuration.objects.filter(simulated=simulated)
    }
    for slug in sorted(stored_labels, key=lambda slug: stored_labels[slug]):
        labels[slug] = stored_labels[slug]
    return labels


class HeadlineForm(SiteForm):
    """Takes the figures of a run that has no per-task results, as somebody published them."""

    model = _text_field(required=True)
    provider = _text_field()
    agent = _text_field()
    resolved = _percent_field("Resolved")
    almost = _percent_field("Almost")
    pass_rate = _percent_field("Pass rate", required=False)
    cost_per_task = forms.FloatField(
        label="Cost a task, $", required=False, min_value=0, max_value=MAX_AMOUNT
    )
    calls_per_task = forms.FloatField(label="Calls a task", required=False, min_value=0, max_value=MAX_AMOUNT)
    source = _text_field(required=True, help_text="Who published the figures.")
    source_url = forms.CharField(label="Its address", required=False, max_length=500)
    date = forms.DateField(label="Published on", initial=timezone.localdate, widget=_date_picker())

    def clean_source_url(self) -> str:
        address: str = self.cleaned_data["source_url"]
        if address and not is_web_address(address):
            raise forms.ValidationError("Use an address that starts with https:// or http://.")
        return address

    def clean(self) -> None:
        if self.errors:
            return
        figures = self.submission().headline
        if figures and figures.contradiction:
            raise forms.ValidationError(figures.contradiction)

    def submission(self) -> Submission:
        values: dict[str, Any] = {
            name: one_line(value) if isinstance(value, str) else value
            for name, value in self.cleaned_data.items()
        }
        manifest = Manifest(
            model=values.pop("model"),
            provider=values.pop("provider"),
            agent=values.pop("agent"),
            source_url=values.pop("source_url"),
        )
        return Submission.of_headline(manifest, ReportedFigures(**values))


class StrikeForm(SiteForm):
    undo = forms.BooleanField(required=False, label="Undo strikes, and count these tests again")
    task = forms.ModelChoiceField(Task.objects.all(), required=False, empty_label="Every task")
    pattern = forms.CharField(
        label="Tests",
        max_length=4000,
        help_text="Any part of a test’s name, in any letter case. With * or ?, the whole name must match.",
    )
    exact = forms.BooleanField(required=False, label="This is one test’s whole name, with its branch")
    reason = forms.CharField(max_length=MAX_REASON_LENGTH, help_text="The public sees this.")
