"""Serves the page on which staff freeze a snapshot."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone

from leaderboard.actions.snapshots import freeze
from leaderboard.core.errors import LeaderboardError
from leaderboard.core.names import MAX_LENGTH
from leaderboard.models import Board
from leaderboard.models.fields import validate_id
from leaderboard.web.staff.access import staff_page
from leaderboard.web.staff.forms import SiteForm


class SnapshotForm(SiteForm):
    name = forms.CharField(
        max_length=MAX_LENGTH,
        validators=[validate_id],
        initial=timezone.localdate,
        help_text="Letters, digits and . _ -. It becomes part of the address that papers cite.",
    )
    board = forms.ModelChoiceField(Board.objects.in_menu_order(), empty_label=None)


@staff_page
def freeze_page(request: HttpRequest) -> HttpResponse:
    form = SnapshotForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            return redirect(freeze(form.cleaned_data["name"], form.cleaned_data["board"].slug))
        except LeaderboardError as error:
            for problem in error.problems:
                form.add_error(problem.field or "board", problem.page_text)
    return render(request, "staff/snapshots.html", {"form": form})
