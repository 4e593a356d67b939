"""Creates API tokens."""

from django.contrib.auth.models import User
from knox.models import AuthToken

from leaderboard.core.errors import LeaderboardError

# Pages show this many of a token's first characters, so that a user can tell their tokens apart. Knox
# stores the start of each token unhashed, as `token_key`.
SHOWN_TOKEN_LENGTH = 8


def create_token(username: str) -> tuple[User, str]:
    """Returns the user and their new token. The whole token is not stored, so it cannot be shown again."""
    user = User.objects.filter(username=username, is_active=True).first()
    if user is None:
        raise LeaderboardError(f"There is no active user {username!r}. `setup` makes the first, admin.")
    _, token = AuthToken.objects.create(user)
    return user, token
