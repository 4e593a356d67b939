"""Creates API tokens."""

from django.contrib.auth.models import User
from knox.models import AuthToken

from leaderboard.core.errors import LeaderboardError

# Tokens are told apart by this many of their first characters, which are stored in the clear.
SHOWN_TOKEN_LENGTH = 8


def create_token(username: str) -> tuple[User, str]:
    """Returns the user and their new token. Only the token's hash is stored, so it is never seen again."""
    user = User.objects.filter(username=username, is_active=True).first()
    if user is None:
        raise LeaderboardError(f"There is no active user {username!r}. `setup` makes the first, admin.")
    _, token = AuthToken.objects.create(user)
    return user, token
