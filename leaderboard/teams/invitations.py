"""Inviting a person to a team.

An invitation is Django's link for resetting a password. It is signed with the account's password hash, so it
stops working once a password is chosen, and the site need not store it.
"""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.conf import settings
from django.contrib.auth.models import User
from django.contrib.auth.tokens import default_token_generator
from django.core.exceptions import ValidationError
from django.urls import reverse
from django.utils import timezone
from django.utils.http import urlsafe_base64_encode
from knox.models import AuthToken

from leaderboard.actions.transactions import write_transaction
from leaderboard.core import names
from leaderboard.core.errors import LeaderboardError
from leaderboard.models import Membership, Team


@dataclass(frozen=True)
class Invitation:
    user: User
    team: Team
    team_is_new: bool
    # This is the link without the site's address.
    path: str
    expires: datetime


def invite(username: str, team_name: str = "") -> Invitation:
    """Puts the person in a team, and returns the link at which they choose a password.

    The account and the team are made if they are new. Without a team's name, a newcomer gets a team of their
    own. Inviting a member again makes their password and their earlier links stop working, which is how a
    forgotten password is reset.
    """
    with write_transaction():
        user = _find_or_create_user(username)
        current_team = Team.objects.of(user)
        team_name = names.one_line(team_name)
        team_is_new = False
        if current_team and (not team_name or _team_named(team_name) == current_team):
            team = current_team
        elif current_team:
            raise LeaderboardError(
                f"{user.username} is in the team {current_team}, and can be in only one. "
                "Remove them from it first, on its admin page.",
                field="team",
            )
        else:
            team, team_is_new = _join_team(user, team_name)
        user.set_unusable_password()
        user.save(update_fields=["password"])

    encoded_id = urlsafe_base64_encode(str(user.pk).encode())
    return Invitation(
        user=user,
        team=team,
        team_is_new=team_is_new,
        path=reverse("accounts:invitation", args=[encoded_id, default_token_generator.make_token(user)]),
        expires=timezone.now() + timedelta(seconds=settings.PASSWORD_RESET_TIMEOUT),
    )


def _find_or_create_user(username: str) -> User:
    username = User.normalize_username(username)
    try:
        User._meta.get_field("username").clean(username, None)
    except ValidationError:
        raise LeaderboardError(
            "A user name has up to 150 letters, digits and @ . + - _, and no spaces.", field="username"
        ) from None
    user = User.objects.filter(username__iexact=username).first()
    if user is None:
        return User.objects.create_user(username)
    # The link sets a password, so whoever invited an admin could log in as that admin.
    if user.is_staff or user.is_superuser:
        raise LeaderboardError(f"{user.username} is an admin, and cannot be invited.", field="username")
    if not user.is_active:
        raise LeaderboardError(f"The account {user.username} has been switched off.", field="username")
    return user


def _join_team(user: User, team_name: str) -> tuple[Team, bool]:
    """Puts the user in the named team or in one of their own, and returns it with whether it is new."""
    existing_team = _team_named(team_name or user.username)
    # A user whose user name happens to equal a team's name must not join it by default, and see its drafts.
    if existing_team and not team_name:
        raise LeaderboardError(
            f"There is already a team called {existing_team}. Name it to add {user.username} to it, "
            "or name another team.",
            field="team",
        )
    team = existing_team or _create_team(team_name or user.username)
    Membership.objects.create(user=user, team=team)
    # Someone else may have had this account before, and their tokens must not open the team's drafts.
    AuthToken.objects.filter(user=user).delete()
    return team, existing_team is None


def _team_named(name: str) -> Team | None:
    """Returns the team that has this name or this slug, in any letter case."""
    for team in Team.objects.all():
        if name.casefold() in (team.name.casefold(), team.slug):
            return team
    return None


def _create_team(name: str) -> Team:
    if len(name) > names.MAX_LENGTH:
        raise LeaderboardError(f"A team’s name has at most {names.MAX_LENGTH} characters.", field="team")
    # A name in another alphabet gives no slug, and two names can give the same one.
    first_choice = names.slug(name) or "team"
    slug = first_choice
    number = 1
    while Team.objects.filter(pk=slug).exists():
        number += 1
        slug = f"{first_choice}-{number}"
    return Team.objects.create(slug=slug, name=name)
