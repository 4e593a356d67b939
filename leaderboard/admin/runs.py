"""Lets staff edit configurations, and move, withdraw or delete runs."""

from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import BooleanField
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html

from leaderboard.actions import runs
from leaderboard.actions.configurations import save_configuration
from leaderboard.actions.history import checked_reason
from leaderboard.admin.base import StaffAdmin, errors_on_form
from leaderboard.models import Configuration, Run
from leaderboard.web.widgets import YesNoOrNotStated


@admin.register(Configuration)
class ConfigurationAdmin(StaffAdmin):
    list_display = ["slug", "model", "effort", "provider", "agent", "submitter"]
    list_filter = ["provider", "simulated"]
    search_fields = ["slug", "model", "provider", "agent", "submitter"]
    formfield_overrides = {BooleanField: {"widget": YesNoOrNotStated}}

    def get_readonly_fields(self, request: HttpRequest, obj: Configuration | None = None) -> Any:
        return ["slug"] if obj else []

    def save_model(self, request: HttpRequest, obj: Configuration, form: Any, change: bool) -> None:
        if form.changed_data:
            save_configuration(obj, form.changed_data)

    def why_not_delete(self, obj: Configuration) -> str | None:
        return f"{obj.slug} has runs. Move or delete them first." if obj.runs.exists() else None


def _configuration_label(configuration: Configuration) -> str:
    """Returns the name with the slug, because several configurations may have the same name."""
    return f"{configuration} · {configuration.slug}"


class RunForm(forms.ModelForm):  # type: ignore[type-arg]
    reason = forms.CharField(required=False, help_text="For withdrawing or reinstating. The public sees it.")

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.fields["configuration"].label_from_instance = _configuration_label  # type: ignore[attr-defined]

    def clean(self) -> None:
        with errors_on_form(self):
            if "withdrawn" in self.changed_data:
                checked_reason(self.cleaned_data.get("reason", ""))
            if not self.errors:
                runs.check_move(self.instance, self.cleaned_data["board"], self.cleaned_data["configuration"])


@admin.register(Run)
class RunAdmin(StaffAdmin):
    form = RunForm
    fields = ["id", "configuration", "board", "withdrawn", "reason", "corrections"]
    readonly_fields = ["id", "corrections"]
    list_display = ["id", "configuration", "board", "evidence", "withdrawn", "corrections"]
    list_filter = ["board", "revision__evidence", "withdrawn"]
    list_select_related = ["configuration", "board", "revision"]
    search_fields = ["id", "configuration__model"]
    has_add_permission = StaffAdmin.deny_permission

    def corrections(self, run: Run) -> str:
        """Returns a link to the run's staff page, which has its disqualifications, revisions and files."""
        return format_html(
            '<a href="{}">Disqualify, revisions, files</a>', reverse("staff:run", args=[run.id])
        )

    def save_model(self, request: HttpRequest, obj: Run, form: Any, change: bool) -> None:
        runs.move(obj, obj.board, obj.configuration)
        if "withdrawn" in form.changed_data:
            reason = form.cleaned_data["reason"]
            if obj.withdrawn:
                runs.withdraw(obj, reason)
            else:
                runs.reinstate(obj, reason)

    def describe_deletion(self, obj: Run) -> str:
        return f"{obj}, with every revision and its files. Unlike a withdrawal, this cannot be undone."

    def delete_model(self, request: HttpRequest, obj: Run) -> None:
        runs.delete_run(obj)
