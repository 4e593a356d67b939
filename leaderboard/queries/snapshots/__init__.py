"""Reads snapshots: how a board is frozen, what may be shown of it now, and what changed between two."""
