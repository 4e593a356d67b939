"""Imports results: reads the files, builds drafts, plans their publication and publishes them."""
