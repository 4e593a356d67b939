"""Defines the template tag that gives the registry's sync status to the Sync button, on any page."""

from django import template

from leaderboard.importing.sync_schedule import sync_status

register = template.Library()

register.simple_tag(sync_status)
