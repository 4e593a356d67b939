"""Serves the pages on which submitters and staff log in and look after their own accounts."""
