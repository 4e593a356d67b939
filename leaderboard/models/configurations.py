"""Defines configurations: the models, agents and set-ups that runs test."""

from django.core.validators import MinValueValidator
from django.db import models
from django.urls import reverse

from leaderboard.core.display import plural
from leaderboard.models.fields import Viewer, validate_id

STANDARD_TIME_LIMIT_HOURS = 6


class ConfigurationQuerySet(models.QuerySet["Configuration"]):
    def visible_to(self, viewer: Viewer) -> "ConfigurationQuerySet":
        """Staff see every configuration, and everyone else sees those that have a public run."""
        # The import is here because models/runs.py imports this module.
        from leaderboard.models.runs import Run

        if viewer.is_staff:
            return self
        return self.filter(pk__in=Run.objects.public().values("configuration"))


class Configuration(models.Model):
    """One system under test: a model with its agent and set-up. Its runs are ranked together."""

    slug = models.CharField(primary_key=True, max_length=200, validators=[validate_id])
    model = models.CharField(max_length=200)
    provider = models.CharField(max_length=200, blank=True)
    effort = models.CharField("reasoning effort", max_length=200, blank=True)
    agent = models.CharField(max_length=200, blank=True, help_text="For a person, write: none")
    agent_version = models.CharField(max_length=200, blank=True)
    submitter = models.CharField(max_length=200, blank=True)
    release_date = models.DateField(null=True, blank=True)
    open_weights = models.BooleanField(null=True, blank=True)

    time_limit_hours = models.FloatField(
        null=True, blank=True, validators=[MinValueValidator(0)], help_text="Blank for the standard limit."
    )
    attempts = models.PositiveIntegerField(default=1, validators=[MinValueValidator(1)])
    custom_prompt = models.BooleanField(default=False)
    internet = models.BooleanField(default=False)
    test_feedback = models.BooleanField(default=False)

    simulated = models.BooleanField(default=False, editable=False)
    # Imports fill in a configuration's blank fields only until an admin has edited it.
    edited = models.BooleanField(default=False, editable=False)

    objects = ConfigurationQuerySet.as_manager()

    class Meta:
        ordering = ["slug"]

    def __str__(self) -> str:
        return f"{self.model} ({self.effort})" if self.effort else self.model

    def get_absolute_url(self) -> str:
        return reverse("configuration", args=[self.slug])

    @property
    def is_human(self) -> bool:
        return self.agent.lower() == "none"

    @property
    def departures(self) -> list[str]:
        """Returns a phrase for each way in which the set-up differs from ProgramBench's standard one."""
        phrases = []
        if self.time_limit_hours not in (None, STANDARD_TIME_LIMIT_HOURS):
            phrases.append(f"{self.time_limit_hours:g}-hour limit")
        if self.attempts != 1:
            phrases.append(plural(self.attempts, "attempt"))
        if self.custom_prompt:
            phrases.append("custom prompt")
        if self.internet:
            phrases.append("internet access")
        if self.test_feedback:
            phrases.append("test feedback")
        return phrases
