from functools import cached_property

import msgspec
from django.db import models
from django.utils import timezone

from leaderboard.core.evidence import Evidence
from leaderboard.core.figures import Figures
from leaderboard.formats.corrections import Corrections
from leaderboard.formats.manifest import Manifest


class Revision(models.Model):
    """One unchanging import of a run. It is a draft until it has a run."""

    class Origin(models.TextChoices):
        PUBLISHED = "published", "The published table"
        IMPORT = "import", "Imported by an admin"
        SYNC = "sync", "Synced from a registry"
        EVALUATION = "evaluation", "Evaluated by this site"
        FETCH = "fetch", "Fetched from its source"
        SIMULATION = "simulation", "Simulated"

    run = models.ForeignKey(
        "leaderboard.Run", models.CASCADE, null=True, blank=True, related_name="revisions"
    )
    origin = models.CharField(max_length=20, choices=Origin)
    evidence = models.CharField(max_length=20, choices=[(level.value, level.label) for level in Evidence])
    # The level to fall back to, since a verification can raise the other.
    imported_evidence = models.CharField(max_length=20)
    created = models.DateTimeField(default=timezone.now)
    content_hash = models.CharField(max_length=64, db_index=True)
    # Of the scores and outcomes alone, to find one result under two names.
    results_hash = models.CharField(max_length=64, blank=True, db_index=True)
    # The blob that lists the revision's files and their blobs.
    files_blob = models.CharField(max_length=64, blank=True)
    manifest_data = models.JSONField(default=dict)
    warnings = models.JSONField(default=list)
    corrections_data = models.JSONField(default=dict)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"Revision {self.pk} of {self.run_id}" if self.run_id else f"Draft {self.pk}"

    @property
    def level(self) -> Evidence:
        return Evidence(self.evidence)

    @property
    def has_tasks(self) -> bool:
        return self.level is not Evidence.HEADLINE

    @cached_property
    def manifest(self) -> Manifest:
        return msgspec.convert(self.manifest_data, Manifest)

    @property
    def corrections(self) -> Corrections:
        """Those that its files came with. They apply only once they are made here too."""
        return msgspec.convert(self.corrections_data, Corrections)


class Headline(models.Model):
    """The figures of a revision that has no per-task results."""

    revision = models.OneToOneField(Revision, models.CASCADE, primary_key=True, related_name="headline")
    # The figures say nothing about any other board. None for a draft.
    board = models.ForeignKey("leaderboard.Board", models.SET_NULL, null=True, related_name="+")
    resolved = models.FloatField()
    almost = models.FloatField()
    pass_rate = models.FloatField(null=True)
    cost_per_task = models.FloatField(null=True)
    calls_per_task = models.FloatField(null=True)
    source = models.CharField(max_length=200)
    date = models.DateField()
    note = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"{self.source}, {self.date}"

    @property
    def figures(self) -> Figures:
        return Figures(
            self.resolved, self.almost, self.pass_rate, None, self.cost_per_task, self.calls_per_task
        )
