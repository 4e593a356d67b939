"""Registers the models with Django's admin, which edits and deletes only through `leaderboard.actions`."""

from leaderboard.admin import boards, lenses, runs, strikes, teams, tokens, uploads, users

__all__ = ["boards", "lenses", "runs", "strikes", "teams", "tokens", "uploads", "users"]
