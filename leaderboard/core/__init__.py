"""Scores and ranks runs with pure functions, which use neither Django nor I/O."""
