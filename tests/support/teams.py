"""Makes submitters for tests."""

from django.test import Client

from leaderboard.actions.tokens import create_token
from leaderboard.teams.invitations import invite


def submitter(username="member", team="Example Lab"):
    """Returns a user who is in the team. The team is made if it is new."""
    return invite(username, team).user


def browser_of(user):
    """Returns a client that is logged in as the user."""
    client = Client()
    client.force_login(user, backend="django.contrib.auth.backends.ModelBackend")
    return client


def script_of(user):
    """Returns a client that calls the API with the user's token, under CSRF checks."""
    _, token = create_token(user.username)
    return Client(enforce_csrf_checks=True, headers={"Authorization": f"Token {token}"})
