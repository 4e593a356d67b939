"""Gives one trajectory as its page and its API route show it."""
