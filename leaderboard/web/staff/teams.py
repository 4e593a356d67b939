"""Serves the page on which staff see the teams, and invite a person to one."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from leaderboard.core.errors import LeaderboardError
from leaderboard.core.names import MAX_LENGTH
from leaderboard.models import Team
from leaderboard.teams.invitations import Invitation, invite
from leaderboard.web.staff.access import staff_page
from leaderboard.web.staff.forms import SiteForm
from leaderboard.web.staff.repeats import PageShownOnce

_TEMPLATE = "staff/teams.html"


class InvitationForm(SiteForm):
    username = forms.CharField(
        label="User name", help_text="Inviting a member again resets their password, and gives a new link."
    )
    team = forms.CharField(
        required=False,
        max_length=MAX_LENGTH,
        widget=forms.TextInput(attrs={"list": "team-names", "autocomplete": "off"}),
        help_text="A new name makes a new team. If blank, the person gets a team of their own.",
    )


@staff_page
def teams_page(request: HttpRequest) -> HttpResponse:
    form = InvitationForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            return _show_link(request, invite(form.cleaned_data["username"], form.cleaned_data["team"]))
        except LeaderboardError as error:
            for problem in error.problems:
                form.add_error(problem.field, problem.page_text)
    return render(request, _TEMPLATE, {"form": form, "teams": _teams()})


def _show_link(request: HttpRequest, invitation: Invitation) -> HttpResponse:
    """Shows the invitation's secret link at once. Showing it after a redirect would mean storing it."""
    context = {
        "form": InvitationForm(),
        "teams": _teams(),
        "invitation": invitation,
        "link": request.build_absolute_uri(invitation.path),
    }
    return PageShownOnce(
        request,
        _TEMPLATE,
        context,
        repeat_leads_to=reverse("staff:teams"),
        repeat_note=(
            f"This form has already invited {invitation.user.username}, and the link cannot be shown again. "
            "If you have no copy of it, invite them again."
        ),
    )


def _teams() -> list[Team]:
    return list(Team.objects.prefetch_related("memberships__user"))
