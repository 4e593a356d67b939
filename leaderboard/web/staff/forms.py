from typing import Any

from django import forms
from django.utils import timezone

from leaderboard.core.names import is_web_address, one_line
from leaderboard.formats.corrections import MAX_REASON_LENGTH
from leaderboard.formats.headline import ReportedFigures
from leaderboard.formats.import_options import ImportOptions
from leaderboard.formats.manifest import Manifest
from leaderboard.formats.stats import MAX_AMOUNT
from leaderboard.formats.submission import Submission
from leaderboard.models import Board, Configuration, Task
from leaderboard.models.fields import validate_id


def _text(label: str | None = None, required: bool = False, **options: Any) -> forms.CharField:
    return forms.CharField(label=label, required=required, max_length=200, **options)


def _percent(label: str, required: bool = True) -> forms.FloatField:
    return forms.FloatField(label=f"{label}, %", required=required, min_value=0, max_value=100)


class SiteForm(forms.Form):
    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.label_suffix = ""


class FileForm(SiteForm):
    file = forms.FileField()


class PublishForm(SiteForm):
    """Starts from what the files say, and keeps only what the admin changed."""

    id = _text("Run id", validators=[validate_id], help_text="Blank for a slug of the model.")
    board = forms.ChoiceField(required=False)
    configuration = forms.ChoiceField(required=False, help_text="Runs of one configuration make one row.")
    replace = forms.BooleanField(required=False, label="Replace the results that this id has")
    strikes = forms.ChoiceField(
        required=False,
        label="The strikes in its files",
        choices=[
            ("", "Make them if no other run changes"),
            ("apply", "Make them"),
            ("ignore", "Leave them out"),
        ],
    )

    model = _text()
    provider = _text()
    effort = _text("Reasoning effort")
    agent = _text(help_text="For a person, write: none")
    agent_version = _text()
    submitter = _text()
    release_date = forms.DateField(required=False, widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"))
    open_weights = forms.NullBooleanField(required=False)
    time_limit_hours = forms.FloatField(
        label="Time limit, hours", required=False, min_value=0, max_value=999_999
    )
    attempts = forms.IntegerField(required=False, min_value=1, max_value=999_999)
    custom_prompt = forms.BooleanField(required=False)
    internet = forms.BooleanField(required=False, label="Internet access")
    test_feedback = forms.BooleanField(required=False)

    def __init__(
        self, data: Any, options: ImportOptions, manifest: Manifest, board: str, **more: Any
    ) -> None:
        self.options = options
        initial = vars(options) | vars(options.applied_to(manifest))
        initial |= {"id": options.id or manifest.submission_id, "board": board}
        super().__init__(data, initial=initial, **more)
        boards = Board.objects.filter(simulated=bool(manifest.simulated)).in_menu_order()
        stored = {
            c.slug: f"{c} · {c.slug}"
            for c in Configuration.objects.filter(simulated=bool(manifest.simulated))
        }
        named = {options.configuration: options.configuration} if options.configuration else {}
        self._offer("board", dict(boards.values_list("slug", "name")))
        self._offer(
            "configuration", {"": "Its own"} | named | dict(sorted(stored.items(), key=lambda c: c[1]))
        )

    def _offer(self, name: str, choices: dict[str, str]) -> None:
        field = self.fields[name]
        assert isinstance(field, forms.ChoiceField)
        field.choices = list(choices.items())

    @property
    def about(self) -> list[forms.BoundField]:
        return [field for field in self if hasattr(Manifest, field.name)]

    def chosen(self) -> ImportOptions:
        return self.options.edited({name: self.cleaned_data[name] for name in self.changed_data})


class HeadlineForm(SiteForm):
    model = _text(required=True)
    provider = _text()
    agent = _text()
    resolved = _percent("Resolved")
    almost = _percent("Almost")
    pass_rate = _percent("Pass rate", required=False)
    cost_per_task = forms.FloatField(
        label="Cost a task, $", required=False, min_value=0, max_value=MAX_AMOUNT
    )
    calls_per_task = forms.FloatField(label="Calls a task", required=False, min_value=0, max_value=MAX_AMOUNT)
    source = _text(required=True, help_text="Who published the figures.")
    source_url = forms.CharField(label="Its address", required=False, max_length=500)
    date = forms.DateField(
        label="Published on", initial=timezone.localdate, widget=forms.DateInput({"type": "date"}, "%Y-%m-%d")
    )

    def clean_source_url(self) -> str:
        if (address := self.cleaned_data["source_url"]) and not is_web_address(address):
            raise forms.ValidationError("Use an address that starts with https:// or http://.")
        return str(address)

    def clean(self) -> None:
        if not self.errors and (figures := self.submission().headline) and figures.contradiction:
            raise forms.ValidationError(figures.contradiction)

    def submission(self) -> Submission:
        given: dict[str, Any] = {
            name: one_line(v) if isinstance(v, str) else v for name, v in self.cleaned_data.items()
        }
        manifest = Manifest(
            **{name: given.pop(name) for name in ("model", "provider", "agent", "source_url")}
        )
        return Submission.of_headline(manifest, ReportedFigures(**given))


class StrikeForm(SiteForm):
    undo = forms.BooleanField(required=False, label="Undo strikes, and count these tests again")
    task = forms.ModelChoiceField(Task.objects.all(), required=False, empty_label="Every task")
    pattern = forms.CharField(
        label="Tests",
        max_length=4000,
        help_text="Text that a name holds, in any letter case. With * or ?, the whole name must match.",
    )
    exact = forms.BooleanField(required=False, label="This is one test’s whole name, with its branch")
    reason = forms.CharField(max_length=MAX_REASON_LENGTH, help_text="The public sees this.")
