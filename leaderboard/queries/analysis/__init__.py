"""Analyses a board's results. docs/statistics.md states the methods.

Each analysis returns plain dataclasses, which the API gives as they are. So their field names are public,
and the API's schema shows their docstrings, and their class names as titles (see api/dataclass_views.py).
"""
