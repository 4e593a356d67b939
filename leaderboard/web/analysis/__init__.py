"""Serves the pages behind the tabs of a board."""
