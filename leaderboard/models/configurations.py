"""Defines configurations: the models, agents and set-ups that runs test."""

from collections.abc import Container, Iterable

from django.core.validators import MinValueValidator
from django.db import models
from django.urls import reverse

from leaderboard.core.display import plural
from leaderboard.core.standard_set_up import SET_UP_FIELDS, STANDARD_SET_UP, STANDARD_TIME_LIMIT_HOURS
from leaderboard.formats.official_table import PublishedSetUp, published_set_ups
from leaderboard.models.fields import Viewer, validate_id

_SECONDS_PER_HOUR = 3600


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

    # Each field of the set-up is None if neither the files nor an admin stated it.
    time_limit_hours = models.FloatField(
        null=True,
        blank=True,
        validators=[MinValueValidator(0)],
        help_text="Blank if it is not stated. The standard is 6.",
    )
    attempts = models.PositiveIntegerField(
        null=True,
        blank=True,
        validators=[MinValueValidator(1)],
        help_text="Blank if it is not stated. The standard is 1.",
    )
    custom_prompt = models.BooleanField(null=True, blank=True)
    internet = models.BooleanField(null=True, blank=True)
    test_feedback = models.BooleanField(null=True, blank=True)

    # This is set if the `simulate` command made up the configuration and its runs, as sample data.
    simulated = models.BooleanField(default=False, editable=False)
    # Once an admin has edited a configuration, imports change nothing in it but its set-up.
    edited = models.BooleanField(default=False, editable=False)
    # This list names the fields of the set-up that an admin has edited. Imports leave those alone too.
    edited_set_up_fields = models.JSONField(default=list, editable=False)

    objects = ConfigurationQuerySet.as_manager()

    # This is set only on the unsaved configuration of a draft, so that its name ends with "draft 12", say.
    draft_number: int | None = None

    class Meta:
        ordering = ["slug"]

    def __str__(self) -> str:
        name = f"{self.model} ({self.effort})" if self.effort else self.model
        return f"{name}, draft {self.draft_number}" if self.draft_number else name

    def get_absolute_url(self) -> str:
        return reverse("configuration", args=[self.slug])

    def mark_as_edited(self, changed_fields: Iterable[str]) -> None:
        """Notes an admin's edit, without saving it, so that no import undoes it."""
        self.edited = True
        edited_fields = {*self.edited_set_up_fields, *changed_fields}
        self.edited_set_up_fields = [name for name in SET_UP_FIELDS if name in edited_fields]

    def clear_standard_set_up_fields(self, *, except_for: Container[str]) -> None:
        """Sets each set-up field that has the standard value to None (not stated), without saving.

        Call it when a run joins the configuration's other runs, and pass the fields that the new run states
        as `except_for`. If the new run does not say whether it had internet access, for example, the
        configuration can no longer claim that it had none. Fields that an admin edited are kept too.
        """
        for name, standard_value in STANDARD_SET_UP.items():
            is_kept = name in except_for or name in self.edited_set_up_fields
            if getattr(self, name) == standard_value and not is_kept:
                setattr(self, name, None)

    @property
    def is_human(self) -> bool:
        return self.agent.lower() == "none"

    @property
    def stated_set_up_fields(self) -> list[str]:
        return [name for name in SET_UP_FIELDS if getattr(self, name) is not None]

    @property
    def has_standard_set_up(self) -> bool | None:
        """Returns whether the set-up is the standard one, or None if that is not known.

        It is False if any stated field differs from the standard, and True only if every field is stated.
        """
        if self.departures:
            return False
        return True if len(self.stated_set_up_fields) == len(SET_UP_FIELDS) else None

    @property
    def set_up_from_programbench(self) -> PublishedSetUp | None:
        """Returns the time limit and internet access that ProgramBench has published for this configuration.

        They are known only for some runs of the official table, from each run's own GitHub repository. It
        returns None for any other configuration, and for one whose time limit differs from the published one.
        """
        published = published_set_ups().get(self.slug)
        if published and published.time_limit_hours == self.time_limit_hours:
            return published
        return None

    @property
    def time_limit_seconds(self) -> float | None:
        return self.time_limit_hours * _SECONDS_PER_HOUR if self.time_limit_hours else None

    @property
    def departures(self) -> list[str]:
        """Returns a phrase for each way in which the set-up is stated to differ from the standard one."""
        phrases = []
        if self.time_limit_hours not in (None, STANDARD_TIME_LIMIT_HOURS):
            phrases.append(f"{self.time_limit_hours:g}-hour limit")
        if self.attempts is not None and self.attempts > 1:
            phrases.append(plural(self.attempts, "attempt"))
        if self.custom_prompt:
            phrases.append("custom prompt")
        if self.internet:
            phrases.append("internet access")
        if self.test_feedback:
            phrases.append("test feedback")
        return phrases
