"""This package scores and ranks with pure functions, which use neither Django nor I/O."""
