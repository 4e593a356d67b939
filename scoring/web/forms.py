"""Defines the forms that start an evaluation and a verification."""

from django import forms

from leaderboard.web.staff.forms import SiteForm
from scoring.models import MAX_SAMPLE_OR_SEED


class _SandboxForm(SiteForm):
    network = forms.BooleanField(required=False, label="Let the tests, and so the solutions, use the network")
    no_replay = forms.BooleanField(
        required=False, label="Skip the replay, which is faster but lets memorised answers pass"
    )


class EvaluateForm(_SandboxForm):
    file = forms.FileField(
        label="Solutions", help_text="A .zip or .tar.gz of <task>/submission.tar.gz files."
    )
    model = forms.CharField(
        required=False,
        max_length=200,
        help_text="Leave this blank to use the model that submission.yaml names.",
    )


class VerifyForm(_SandboxForm):
    sample = forms.IntegerField(
        required=False,
        min_value=1,
        max_value=MAX_SAMPLE_OR_SEED,
        help_text="How many tasks to re-run, picked at random. Leave this blank to re-run all of them.",
    )
    seed = forms.IntegerField(
        initial=0, min_value=0, max_value=MAX_SAMPLE_OR_SEED, help_text="The same seed picks the same tasks."
    )
