"""Reads per-task results from CSV, TSV, JSON and .xlsx tables."""
