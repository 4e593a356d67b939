"""Reads the site's data into typed results, which pages, API routes and commands share."""
