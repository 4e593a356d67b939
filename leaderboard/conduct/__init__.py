"""Holds the rules that find what may break the benchmark's rules of conduct, free of Django."""
