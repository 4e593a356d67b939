"""Sorts tests by their names, and failures by their messages."""
