"""The Django project holds the settings, the entry points and our changes to libraries."""
