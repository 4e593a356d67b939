"""Defines what the site derives from trajectories and solutions, so that no page has to read a whole run."""

from django.db import models
from django.db.models import Exists, OuterRef, Q

from leaderboard.models.results import Result, ResultQuerySet
from leaderboard.models.revisions import Revision
from leaderboard.models.tasks import Task

# Raise this number with every change to what is derived from a file, or to the form in which it is stored.
# Workers then analyse every stored file again.
RULES_VERSION = 4


def revisions_awaiting_analysis() -> models.QuerySet[Revision]:
    """Returns the revisions that may have a file not yet analysed under the current RULES_VERSION."""
    return Revision.objects.exclude(files_blob="").exclude(analysed_version=RULES_VERSION)


class FileAnalysisQuerySet(models.QuerySet["FileAnalysis"]):
    def current(self) -> "FileAnalysisQuerySet":
        """Returns the analyses that were finished under the current RULES_VERSION. Pages show only these."""
        return self.filter(rules_version=RULES_VERSION)

    def of_revision(self, revision_id: int) -> "FileAnalysisQuerySet":
        """Returns the current analyses of the revision's trajectories and solutions."""
        results = Result.objects.filter(revision=revision_id)
        has_trajectory_digest = Q(digest__in=results.values("trajectory_blob"))
        has_solution_digest = Q(digest__in=results.values("solution_blob"))
        has_matching_digest = has_trajectory_digest | has_solution_digest
        # The filter by digest is there for speed, because it can use an index. `_file_belongs_to` is the
        # exact test: it also checks the task, and whether the file is a trajectory or a solution.
        return self.current().filter(has_matching_digest).filter(_file_belongs_to(results))

    def unused(self) -> "FileAnalysisQuerySet":
        """Returns the analyses of files that no result has any longer."""
        return self.filter(~_file_belongs_to(Result.objects.all()))


def _file_belongs_to(results: ResultQuerySet) -> Q:
    """Returns a filter for the analyses whose file is the trajectory or the solution of a given result."""
    same_task = results.filter(task=OuterRef("task"))
    is_trajectory = Exists(same_task.filter(trajectory_blob=OuterRef("digest")))
    is_solution = Exists(same_task.filter(solution_blob=OuterRef("digest")))
    return Q(is_trajectory, kind=FileAnalysis.Kind.TRAJECTORY) | Q(
        is_solution, kind=FileAnalysis.Kind.SOLUTION
    )


class FileAnalysis(models.Model):
    """The analysis of one trajectory or solution. Revisions that have the same file share one analysis."""

    class Kind(models.TextChoices):
        TRAJECTORY = "trajectory"
        SOLUTION = "solution"

    digest = models.CharField(max_length=64)
    # The task is part of the key, because the conduct rules look for the name of the task's program.
    task = models.ForeignKey(Task, models.CASCADE, related_name="+")
    kind = models.CharField(max_length=10, choices=Kind)
    # This is the RULES_VERSION that derived the columns below. It is 0 until the file has been read.
    rules_version = models.PositiveIntegerField(default=0)
    # A worker adds 1 to this count before it reads the file, and resets it afterwards. So a count that stays
    # above 0 shows that a worker died while reading the file.
    unfinished_reads = models.PositiveIntegerField(default=0)

    # `facts` holds a trajectory's summary or a solution's shape. If the file cannot be read, `facts` is null
    # and `error` says why.
    facts = models.JSONField(null=True)
    error = models.TextField(blank=True)

    objects = FileAnalysisQuerySet.as_manager()

    class Meta:
        verbose_name_plural = "file analyses"
        constraints = [models.UniqueConstraint(fields=["digest", "task", "kind"], name="one_analysis_a_file")]

    def __str__(self) -> str:
        return f"The {self.kind} {self.digest[:12]} of {self.task_id}"


class StoredCommand(models.Model):
    """One command of a trajectory, kept for the search over a whole run. API keys are removed from it."""

    analysis = models.ForeignKey(FileAnalysis, models.CASCADE, related_name="commands")
    step = models.PositiveIntegerField()
    # This says what the agent was doing with the command, such as `probing` (running the original).
    command_class = models.CharField(max_length=20)
    text = models.TextField()
    # A very long command is stored without its end, and then `is_cut` is true.
    is_cut = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"A command in step {self.step}"
