"""Reads the files of a run's solutions, for those who may see them."""
