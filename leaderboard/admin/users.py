"""Replaces Django's admin pages for users and groups with subclasses that refuse stale forms."""

from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.models import Group, User

from leaderboard.admin.stale_forms import RefusesStaleForms

admin.site.unregister([User, Group])


@admin.register(User)
class UserAdmin(RefusesStaleForms, auth_admin.UserAdmin):  # type: ignore[type-arg]
    pass


@admin.register(Group)
class GroupAdmin(RefusesStaleForms, auth_admin.GroupAdmin):
    pass
