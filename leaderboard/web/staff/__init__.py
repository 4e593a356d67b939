"""Serves the pages that only staff see."""
