"""Serves a board's analysis pages, which are the tabs beside its ranking."""
