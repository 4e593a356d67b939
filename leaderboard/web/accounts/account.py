"""Serves the page that shows a user's team, and on which they make and revoke their API tokens."""

from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from knox.models import AuthToken

from leaderboard.actions.tokens import SHOWN_TOKEN_LENGTH, create_token
from leaderboard.core.display import plural, size
from leaderboard.core.errors import LeaderboardError
from leaderboard.core.names import printable
from leaderboard.models import Board, Team
from leaderboard.teams import quotas
from leaderboard.web.staff.access import carrying_out_once, showing_errors
from leaderboard.web.staff.repeats import PageShownOnce

_TEMPLATE = "accounts/account.html"
_MAX_TOKENS = 20


@never_cache
@login_required
@showing_errors
@carrying_out_once
def account_page(request: HttpRequest) -> HttpResponse:
    if "new_token" in request.POST:
        return _show_new_token(request)
    if "revoke" in request.POST:
        _own_tokens(request).filter(token_key=printable(request.POST["revoke"])).delete()
        messages.success(request, "The token no longer works.")
        return redirect("accounts:account")
    return render(request, _TEMPLATE, _context(request))


def _show_new_token(request: HttpRequest) -> HttpResponse:
    """Makes a token and shows it in this response. A redirect would need it to be stored as plain text."""
    if _own_tokens(request).count() >= _MAX_TOKENS:
        raise LeaderboardError(f"You may have {_MAX_TOKENS} tokens. Revoke one first.")
    _, token = create_token(request.user.get_username())
    return PageShownOnce(
        request,
        _TEMPLATE,
        _context(request) | {"new_token": token},
        repeat_leads_to=reverse("accounts:account"),
        repeat_note=(
            f"This form has already made the token {token[:SHOWN_TOKEN_LENGTH]}…, which cannot be shown "
            "again. If you have no copy of it, revoke it and make another."
        ),
    )


def _own_tokens(request: HttpRequest) -> Any:
    return AuthToken.objects.filter(user=request.user).order_by("created")


def _quota_rows(team: Team) -> list[tuple[str, str]]:
    """Returns the label of each limit on the team's use of the site, and a text that says what is left."""
    storage = quotas.storage_allowance(team)
    rows = [("Storage", f"{size(storage.remaining)} left of {size(storage.limit)}")]
    for kind in (quotas.Kind.UPLOAD, quotas.Kind.EVALUATION, quotas.Kind.CHALLENGE):
        allowance = quotas.daily_allowance(team, kind)
        text = f"{allowance.remaining:,} left of {allowance.limit:,} a day"
        rows.append((f"{kind.label.capitalize()}s", text if allowance.limit else "Not allowed"))
    calls_per_task = quotas.limit_of(team, quotas.Kind.FEEDBACK)
    boards = Board.objects.filter(public=True).exclude(feedback=Board.Feedback.OFF).in_menu_order()
    if calls_per_task and boards:
        board_names = ", ".join(board.name for board in boards)
        feedback = f"{plural(calls_per_task, 'call')} a day for each task of {board_names}"
    else:
        feedback = "Not allowed"
    return [*rows, ("Feedback from tests", feedback)]


def _context(request: HttpRequest) -> dict[str, Any]:
    team = Team.objects.of(request.user)
    members = User.objects.filter(membership__team=team, is_active=True).order_by("username") if team else []
    return {
        "team": team,
        "members": members,
        "quotas": _quota_rows(team) if team else [],
        "tokens": _own_tokens(request),
        "shown_token_length": SHOWN_TOKEN_LENGTH,
    }
