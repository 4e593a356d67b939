"""Defines what the site remembers of the registries that it has synced."""

from django.db import models

from leaderboard.models.events import Event
from leaderboard.models.runs import Run


class SyncedEntry(models.Model):
    """Records that a run came from an entry of one registry, so that a sync notices its removal."""

    # The source is the registry's URL without credentials, or the absolute path of its folder.
    source = models.TextField()
    # The entry's folder had this name when a sync last saw it. An admin may have given the run another id.
    folder_name = models.CharField(max_length=200)
    run = models.ForeignKey(Run, models.CASCADE, related_name="synced_entries")
    # These are the start times of the first sync that saw the entry, and of the last one that did.
    first_seen = models.DateTimeField()
    last_seen = models.DateTimeField()
    # A sync sets this once it has dealt with the entry's removal, and clears it if the entry returns.
    removed = models.BooleanField(default=False)
    # `withdrawal` is the event in which a sync withdrew the run. It is cleared when a sync reinstates the
    # run, but not when an admin does. So a sync can tell that an admin brought the run back, and keeps it.
    withdrawal = models.ForeignKey(Event, models.SET_NULL, null=True, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["source", "run"], name="one_entry_a_run")]

    def __str__(self) -> str:
        return f"{self.folder_name} in {self.source}"
