"""Holds what several models share: the validator of ids, and the type of a viewer."""

from typing import Any, Protocol

from django.core.validators import RegexValidator

from leaderboard.core.names import ID_PATTERN

validate_id = RegexValidator(
    rf"\A{ID_PATTERN}\Z", "Use letters, digits and . _ -, starting with a letter, a digit or _."
)


class Viewer(Protocol):
    """Whoever will see a query's results. Django's users, anonymous or not, fit this type."""

    @property
    def is_staff(self) -> bool: ...

    @property
    def pk(self) -> Any:
        """The user's id, or None for a viewer who has no account."""
