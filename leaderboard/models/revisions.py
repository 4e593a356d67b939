"""Defines revisions, which hold what was imported for a run, and the totals of headline runs."""

from functools import cached_property

import msgspec
from django.db import models
from django.utils import timezone

from leaderboard.core.evidence import Evidence
from leaderboard.core.figures import Figures
from leaderboard.formats.corrections import Corrections
from leaderboard.formats.manifest import Manifest


class Revision(models.Model):
    """One import of a run's results. What was submitted in it never changes.

    A revision without a run is a draft.
    """

    class Origin(models.TextChoices):
        # PUBLISHED marks a row of ProgramBench's official ranking, which ships with this package. It does not
        # say whether the revision is published on this site.
        PUBLISHED = "published", "The published table"
        IMPORT = "import", "Imported by an admin"
        TEAM = "team", "Uploaded by its team"
        SYNC = "sync", "Synced from a registry"
        EVALUATION = "evaluation", "Evaluated by this site"
        # FETCH marks a registry entry with the details that the site fetched for it.
        FETCH = "fetch", "Fetched from its source"
        SIMULATION = "simulation", "Simulated"

    run = models.ForeignKey(
        "leaderboard.Run", models.CASCADE, null=True, blank=True, related_name="revisions"
    )
    origin = models.CharField(max_length=20, choices=Origin)
    evidence = models.CharField(max_length=20, choices=[(level.value, level.label) for level in Evidence])
    # `imported_evidence` is the level that the imported files gave. A verification can raise `evidence` above
    # it, and if a later verification fails, `evidence` goes back to it.
    imported_evidence = models.CharField(max_length=20)
    created = models.DateTimeField(default=timezone.now)
    # `content_hash` covers all that was imported, to recognise the same import when it comes again.
    content_hash = models.CharField(max_length=64, db_index=True)
    # `results_hash` covers only the scores and outcomes, to recognise the same results under another name.
    results_hash = models.CharField(max_length=64, blank=True, db_index=True)
    # `files_blob` is the digest of the revision's file list.
    files_blob = models.CharField(max_length=64, blank=True)
    # `file_name` names the file or folder that was imported, or is blank if that is not known. Only staff
    # may see it.
    file_name = models.TextField(blank=True)
    # `manifest_data` and `corrections_data` hold JSON. Read them through `manifest` and `corrections`.
    manifest_data = models.JSONField(default=dict)
    warnings = models.JSONField(default=list)
    corrections_data = models.JSONField(default=dict)
    # This is the RULES_VERSION (see analyses.py) under which all of the revision's trajectories and solutions
    # have been analysed. It is 0 while they wait for their first analysis.
    analysed_version = models.PositiveIntegerField(default=0)
    # An admin can make the solutions public. The choice is per revision, so a later import starts private.
    solutions_public = models.BooleanField(default=False)
    # The next three fields are set once, when a team's draft is published. `team_uploads` is how many runs
    # the team had by then uploaded for the board. `feedback_calls` is how often the site had tested the
    # team's solutions to the run's tasks.
    team = models.ForeignKey("leaderboard.Team", models.SET_NULL, null=True, blank=True, related_name="+")
    team_uploads = models.PositiveIntegerField(null=True, blank=True)
    feedback_calls = models.PositiveIntegerField(null=True, blank=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"Revision {self.pk} of {self.run_id}" if self.run_id else f"Draft {self.pk}"

    @property
    def evidence_level(self) -> Evidence:
        return Evidence(self.evidence)

    @property
    def has_task_scores(self) -> bool:
        """A revision without task scores has only a Headline, with its totals."""
        return self.evidence_level is not Evidence.HEADLINE

    @cached_property
    def manifest(self) -> Manifest:
        return msgspec.convert(self.manifest_data, Manifest)

    @property
    def corrections(self) -> Corrections:
        """Returns what the imported corrections.json lists.

        Its strikes and disqualifications affect scores only once they are stored as Strike and
        Disqualification rows.
        """
        return msgspec.convert(self.corrections_data, Corrections)


class Headline(models.Model):
    """The published totals of a revision that has no per-task results."""

    revision = models.OneToOneField(Revision, models.CASCADE, primary_key=True, related_name="headline")
    # The figures are totals over this board's tasks, so they hold for no other set of tasks. The field is
    # null while the revision is a draft.
    board = models.ForeignKey("leaderboard.Board", models.SET_NULL, null=True, related_name="+")
    resolved = models.FloatField()
    almost = models.FloatField()
    pass_rate = models.FloatField(null=True)
    cost_per_task = models.FloatField(null=True)
    calls_per_task = models.FloatField(null=True)
    # `source` and `date` say where and when the figures were first published, such as in a paper.
    source = models.CharField(max_length=200)
    date = models.DateField()
    note = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"{self.source}, {self.date}"

    @property
    def figures(self) -> Figures:
        return Figures(
            resolved=self.resolved,
            almost=self.almost,
            pass_rate=self.pass_rate,
            cost_per_task=self.cost_per_task,
            calls_per_task=self.calls_per_task,
        )
