"""Defines what the conduct rules found, which only staff see, and the verdicts that admins gave on it."""

from django.conf import settings
from django.db import models
from django.utils import timezone

from leaderboard.conduct.findings import ConductFinding, Rule
from leaderboard.models.analyses import FileAnalysis
from leaderboard.models.tasks import Task


class WithFinding(models.Model):
    """A base for tables whose rows each hold a ConductFinding."""

    rule = models.CharField(max_length=40)
    step = models.PositiveIntegerField(null=True)
    path = models.TextField(blank=True)
    line = models.PositiveIntegerField(null=True)
    excerpt = models.TextField()

    class Meta:
        abstract = True

    @property
    def finding(self) -> ConductFinding:
        return ConductFinding(
            rule=Rule(self.rule), excerpt=self.excerpt, step=self.step, path=self.path, line=self.line
        )


class StoredFinding(WithFinding):
    """A finding in a trajectory or a solution. It is replaced whenever its file is analysed again."""

    analysis = models.ForeignKey(FileAnalysis, models.CASCADE, related_name="findings")

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.rule} in analysis {self.analysis_id}"


class ConductVerdict(WithFinding):
    """An admin's decision about one finding, with a copy of the finding as the admin saw it.

    A verdict identifies the judged file by its digest, and refers to no run, revision or analysis. So the
    verdict applies in every run that has the same file, and remains when the file is analysed again.
    """

    class Kind(models.TextChoices):
        DISMISSED = "dismissed", "Dismissed"
        # Scores are changed by a run's Disqualification row, not by this verdict itself. A run that is
        # published with the judged file gets such a row.
        DISQUALIFIED = "disqualified", "Disqualified"

    task = models.ForeignKey(Task, models.CASCADE, related_name="+")
    # This is the digest of the trajectory or the solution. A finding of a suspiciously high score is about no
    # file, so it has the revision's `results_hash` here.
    digest = models.CharField(max_length=64, db_index=True)
    kind = models.CharField(max_length=20, choices=Kind)
    reason = models.TextField()
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.get_kind_display()}: {self.rule} on {self.task_id}"

    @property
    def disqualifies(self) -> bool:
        return self.kind == self.Kind.DISQUALIFIED
