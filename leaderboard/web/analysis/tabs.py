"""Renders an analysis page inside the board's heading and row of tabs."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from leaderboard.models import Board
from leaderboard.queries.standings import count_local_strikes


def render_tab(request: HttpRequest, tab: str, board: Board, context: dict[str, Any]) -> HttpResponse:
    """Renders one of a board's tabs. `tab` is the name of both its template and its route."""
    shared_context = {
        "board": board,
        "tab": tab,
        "local_strike_count": count_local_strikes(board),
        # Each of these pages has its data at the same address under the API's prefix.
        "json_url": f"/api/v1{request.get_full_path()}",
    }
    return render(request, f"analysis/{tab}.html", shared_context | context)
