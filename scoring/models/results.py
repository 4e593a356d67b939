"""The table that keeps a result's control and replay for as long as the result exists."""

from django.db import models

from leaderboard.models import Result


class EvaluatedResult(models.Model):
    """The control and the replay of a result that this site evaluated.

    They are copied from the TaskEvaluation, because an admin may delete that. A result that was imported from
    elsewhere has no such row.
    """

    result = models.OneToOneField(Result, on_delete=models.CASCADE, primary_key=True, related_name="+")
    # These two hold the same as `TaskEvaluation.control` and `TaskEvaluation.replay`.
    control = models.JSONField(null=True)
    replay = models.JSONField(null=True)

    def __str__(self) -> str:
        return f"The control and replay of result {self.pk}"
