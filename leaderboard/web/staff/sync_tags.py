"""Defines the template tag from which the sync's button learns its state, so that no view has to pass it."""

from django import template

from leaderboard.importing.sync_schedule import sync_status

register = template.Library()

register.simple_tag(sync_status)
