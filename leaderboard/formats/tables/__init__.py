"""Reads per-task results from CSV, TSV and .xlsx tables."""
