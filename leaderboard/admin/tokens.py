"""Lets staff make and revoke API tokens."""

from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from knox import admin as knox_admin
from knox.models import AuthToken

from leaderboard.actions.tokens import SHOWN_TOKEN_LENGTH, create_token
from leaderboard.admin.base import StaffAdmin
from leaderboard.web.staff.repeats import PageShownOnce

# django-rest-knox's admin page is replaced, because it passes a new token through a cookie, and lets staff
# give a token to another user.
admin.site.unregister(knox_admin.models.AuthToken)


def _manageable_users(request: HttpRequest) -> QuerySet[User]:
    """Returns the users whose tokens the request's user may see, make and revoke."""
    if request.user.is_superuser:
        return User.objects.all()
    return User.objects.filter(username=request.user.get_username())


@admin.register(AuthToken)
class TokenAdmin(StaffAdmin):
    """Lets staff manage their own tokens, and a superuser everyone's. Deleting a token revokes it."""

    list_display = ["starts_with", "user", "created"]
    has_change_permission = StaffAdmin.deny_permission

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        tokens: QuerySet[Any] = AuthToken.objects.filter(user__in=_manageable_users(request))
        return tokens

    def starts_with(self, token: Any) -> str:
        """Returns the token's first characters, for the column that tells tokens apart."""
        return f"{token.token_key[:SHOWN_TOKEN_LENGTH]}…"

    def describe_deletion(self, obj: Any) -> str:
        return f"{obj.user}’s token {self.starts_with(obj)}"

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        """Makes a token, and shows it in the response to the form.

        The usual redirect is left out, because the secret token would have to be stored for the next page.
        """
        form = forms.Form(request.POST or None, initial={"user": request.user.pk})
        eligible_users = _manageable_users(request).filter(is_active=True, is_staff=True)
        form.fields["user"] = forms.ModelChoiceField(eligible_users)
        context = {**self.admin_site.each_context(request), "title": "New API token", "form": form}
        if not form.is_valid():
            return render(request, "admin/new_token.html", context)
        _, token = create_token(form.cleaned_data["user"].username)
        return PageShownOnce(
            request,
            "admin/new_token.html",
            context | {"token": token},
            repeat_leads_to=reverse("admin:knox_authtoken_changelist"),
            repeat_note=(
                f"This form has already made the token {token[:SHOWN_TOKEN_LENGTH]}…, which cannot be shown "
                "again. If you have no copy of it, delete it and make another."
            ),
        )
