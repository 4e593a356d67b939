"""Lets staff edit lenses, whose rules weigh the tests another way."""

from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from django.urls import reverse

from leaderboard.actions.lenses import delete_lens, save_lens
from leaderboard.admin.base import OpenToStaff, StaffAdmin
from leaderboard.models import Board, Lens, LensRule
from leaderboard.models.boards import OFFICIAL


class RuleInline(OpenToStaff, admin.TabularInline):  # type: ignore[type-arg]
    model = LensRule
    min_num = 1
    verbose_name_plural = "Rules. Where several match a test, the last one stands"

    def get_formset(self, request: HttpRequest, obj: Any = None, **options: Any) -> Any:
        # Without validate_min, Django shows `min_num` forms but accepts a lens with no rule.
        return super().get_formset(request, obj, validate_min=True, **options)


@admin.register(Lens)
class LensAdmin(StaffAdmin):
    list_display = ["slug", "name"]
    inlines = [RuleInline]

    def view_on_site(self, lens: Lens) -> str:
        """Returns the lens's page on the first board that has a task which its rules name."""
        board = Board.objects.filter(tasks__in=lens.rules.values("task")).in_menu_order().first()
        return reverse("lens", args=[board.slug if board else OFFICIAL, lens.slug])

    def get_readonly_fields(self, request: HttpRequest, obj: Lens | None = None) -> Any:
        return ["slug"] if obj else []

    def save_formset(self, request: HttpRequest, form: Any, formset: Any, change: bool) -> None:
        # With commit=False nothing is written, but the formset notes what changed, for the admin's log.
        formset.save(commit=False)
        rules = []
        for rule_form in formset:
            is_blank = not rule_form.cleaned_data
            if not is_blank and not rule_form.cleaned_data["DELETE"]:
                rules.append(rule_form.instance)
        save_lens(form.instance, rules)

    def delete_model(self, request: HttpRequest, obj: Lens) -> None:
        delete_lens(obj)
