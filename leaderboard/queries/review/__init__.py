"""Reads the findings about runs' conduct, which only staff see, and the verdicts, which are public."""
