"""Lets staff edit lenses. A lens is a list of rules, each of which gives a weight to some tests."""

from itertools import count
from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest, QueryDict
from django.urls import reverse

from leaderboard.actions.lenses import delete_lens, save_lens
from leaderboard.admin.base import OpenToStaff, StaffAdmin
from leaderboard.models import Board, Lens, LensRule, Task
from leaderboard.models.boards import OFFICIAL
from leaderboard.models.lenses import MAX_RULES
from leaderboard.queries.analysis.lens_rules import rules_matching_nothing
from leaderboard.web.staff.form_tokens import Subject, changed_since_shown

_RULE_FIELDS = ("task", "pattern", "weight")


class RuleForm(forms.ModelForm):  # type: ignore[type-arg]
    task = forms.ModelChoiceField(
        Task.objects.all(),
        required=False,
        widget=forms.TextInput({"list": "task-ids", "size": 36, "placeholder": "Every task"}),
        help_text="A task's id, or blank for all.",
        error_messages={"invalid_choice": "There is no task %(value)s."},
    )


class RuleFormSet(forms.BaseInlineFormSet):  # type: ignore[type-arg]
    default_error_messages = {"too_many_forms": f"A lens can have at most {MAX_RULES} rules."}


class RuleInline(OpenToStaff, admin.TabularInline):  # type: ignore[type-arg]
    model = LensRule
    form = RuleForm
    formset = RuleFormSet
    template = "admin/lens_rules.html"
    min_num = 1
    max_num = MAX_RULES
    verbose_name_plural = "Rules. Where several match a test, the last one stands"

    def get_formset(self, request: HttpRequest, obj: Any = None, **options: Any) -> Any:
        # Without these two options, Django would accept a post with fewer rules than `min_num`, or more than
        # `max_num`.
        return super().get_formset(request, obj, validate_min=True, validate_max=True, **options)

    def task_ids(self) -> list[str]:
        """Returns the ids that the template suggests while an admin types a rule's task."""
        return list(Task.objects.values_list("id", flat=True))


@admin.register(Lens)
class LensAdmin(StaffAdmin):
    list_display = ["slug", "name"]
    inlines = [RuleInline]

    def view_on_site(self, lens: Lens) -> str:
        """Returns the URL of the lens's page on the first board that has a task named in the lens's rules.

        If there is no such board, it uses the official one.
        """
        board = Board.objects.filter(tasks__in=lens.rules.values("task")).in_menu_order().first()
        return reverse("lens", args=[board.slug if board else OFFICIAL, lens.slug])

    def get_readonly_fields(self, request: HttpRequest, obj: Lens | None = None) -> Any:
        return ["slug"] if obj else []

    def subject_of(self, obj: Lens) -> Subject:
        """Returns the stored values whose change makes an open form stale: the lens's row and its rules."""
        rules = list(obj.rules.all())
        return {
            **super().subject_of(obj),
            "rules": [[rule.task_id or "", rule.pattern, str(rule.weight)] for rule in rules],
            "rule-ids": [rule.pk for rule in rules],
        }

    def get_formset_kwargs(self, request: HttpRequest, obj: Any, inline: Any, prefix: str) -> Any:
        """Chooses which rules to show again if someone else saved the lens while this form was open.

        They are the posted rules if this admin edited any, and otherwise the rules that are stored now.
        """
        options = super().get_formset_kwargs(request, obj, inline, prefix)
        # Saving a lens replaces all of its rules, so the ids in a stale form name rules that are gone.
        if obj._state.adding or "rule-ids" not in changed_since_shown(request, self.subject_of(obj)):
            return options
        posted_rules = _posted_rules(request.POST, prefix)
        admin_edited_rules = bool(changed_since_shown(request, {"rules": posted_rules}))
        if admin_edited_rules:
            options["data"] = _as_new_rules(posted_rules, prefix)
            stored_rules = [
                f"{rule.pattern} on {rule.task_id or 'every task'} weighs {rule.weight:g}"
                for rule in obj.rules.all()
            ]
            self.message_user(request, f"The stored rules are now: {'; '.join(stored_rules)}.", "warning")
        else:
            options["data"] = None
            options["files"] = None
        return options

    def save_formset(self, request: HttpRequest, form: Any, formset: Any, change: bool) -> None:
        # With commit=False nothing is written, but the formset notes what changed, for the admin's log.
        formset.save(commit=False)
        rules = []
        for rule_form in formset:
            is_blank = not rule_form.cleaned_data
            if not is_blank and not rule_form.cleaned_data["DELETE"]:
                rules.append(rule_form.instance)
        save_lens(form.instance, rules)
        for rule in rules_matching_nothing(rules):
            self.message_user(
                request,
                f"The pattern “{rule.pattern}” matches no test that counts on {rule.task_id or 'any task'}, "
                "so its rule changes nothing.",
                "warning",
            )

    def delete_model(self, request: HttpRequest, obj: Lens) -> None:
        delete_lens(obj)


def _posted_rules(posted: QueryDict, prefix: str) -> list[list[str]]:
    """Returns the values of _RULE_FIELDS in each posted rule that has a pattern and is not to be deleted."""
    rules = []
    for number in count():
        row_prefix = f"{prefix}-{number}"
        if f"{row_prefix}-pattern" not in posted:
            break
        if posted[f"{row_prefix}-pattern"] and f"{row_prefix}-DELETE" not in posted:
            rules.append([posted.get(f"{row_prefix}-{name}", "") for name in _RULE_FIELDS])
    return rules


def _as_new_rules(rules: list[list[str]], prefix: str) -> dict[str, str]:
    """Returns the data of a formset that holds these rules, none of which is stored yet."""
    data = {f"{prefix}-TOTAL_FORMS": str(len(rules)), f"{prefix}-INITIAL_FORMS": "0"}
    for number, values in enumerate(rules):
        for name, value in zip(_RULE_FIELDS, values, strict=True):
            data[f"{prefix}-{number}-{name}"] = value
    return data
