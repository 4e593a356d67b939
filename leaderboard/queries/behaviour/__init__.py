"""Reads how a run's agent behaved, from the stored analyses. Nothing here opens a stored file."""
