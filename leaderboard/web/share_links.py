"""Handles the buttons on an upload's page that make and revoke a draft's share link."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.cache import never_cache

from leaderboard.queries.lookups import find_upload_part
from leaderboard.teams.share_links import make_link, revoke_link
from leaderboard.web.staff.access import carrying_out_once, showing_errors


@never_cache
@login_required
@showing_errors
@carrying_out_once
def change_share_link(request: HttpRequest, part_id: int) -> HttpResponse:
    """Does what the posted button asks, and in any case leads back to the upload's page."""
    part = find_upload_part(request.user, part_id)
    action = request.POST.get("action")
    if action == "share":
        make_link(request.user, part_id)
        messages.success(request, "The draft has a link now. It is under “Its private pages”.")
    elif action == "revoke":
        revoke_link(request.user, part_id)
        messages.success(request, "The link no longer works.")
    return redirect(f"{part.upload.get_absolute_url()}?part={part.pk}")
