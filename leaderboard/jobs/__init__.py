"""Runs long work as jobs, which survive a killed worker and a lost or duplicated Celery message."""
