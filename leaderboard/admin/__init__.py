"""Registers the models with Django's admin. Every edit and deletion there goes through an action."""

from leaderboard.admin import boards, lenses, runs, strikes, tokens, uploads

__all__ = ["boards", "lenses", "runs", "strikes", "tokens", "uploads"]
