"""Lets staff list the uploads and discard them."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.html import format_html

from leaderboard.admin.base import StaffAdmin
from leaderboard.importing.uploads import discard
from leaderboard.models import Upload


@admin.register(Upload)
class UploadAdmin(StaffAdmin):
    list_display = ["name", "state", "user", "created", "page"]
    search_fields = ["name"]
    has_change_permission = StaffAdmin.deny_permission

    def get_queryset(self, request: HttpRequest) -> QuerySet[Upload]:
        return Upload.objects.with_state()

    def page(self, upload: Upload) -> str:
        """Returns a link to the upload's staff page, for the list's column of this name."""
        return format_html('<a href="{}">Report and preview</a>', upload.get_absolute_url())

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return redirect("staff:uploads")

    def describe_deletion(self, obj: Upload) -> str:
        return f"{obj}, with its drafts. Runs that it published stay."

    def delete_model(self, request: HttpRequest, obj: Upload) -> None:
        discard(obj)
