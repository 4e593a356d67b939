"""Serves the site's pages."""
