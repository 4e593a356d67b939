"""Defines tasks and their test suites, which together are the site's catalogue."""

import re
from collections.abc import Iterator, Mapping
from urllib.parse import quote

import msgspec
from django.db import connection, models
from django.urls import reverse

from leaderboard.core.suite import Suite
from leaderboard.formats.packing import unpack_suite
from leaderboard.formats.task_files import EvaluationSettings
from leaderboard.formats.task_labels import TaskLabels, category_name, shipped_labels
from leaderboard.models.fields import Viewer

DIFFICULTIES = ("easy", "medium", "hard")
# Filters and breakdowns use this word for a task whose difficulty is blank.
UNRATED = "unrated"

_TESTS_DATA_SET_URL = "https://huggingface.co/datasets/programbench/ProgramBench-Tests"


class TaskQuerySet(models.QuerySet["Task"]):
    def public(self) -> "TaskQuerySet":
        return self.filter(boards__public=True).distinct()

    def visible_to(self, viewer: Viewer) -> "TaskQuerySet":
        return self if viewer.is_staff else self.public()


class Task(models.Model):
    """One program that an agent must rebuild, with the counts of the tests that judge it."""

    id = models.CharField(primary_key=True, max_length=200)
    repository = models.CharField(max_length=200, blank=True)
    commit = models.CharField(max_length=200, blank=True)
    language = models.CharField(max_length=200, blank=True)
    difficulty = models.CharField(max_length=200, blank=True)
    # The description and category come from the task's task.yaml. Read them through `labels`.
    stated_description = models.CharField(max_length=200, blank=True)
    stated_category = models.CharField(max_length=200, blank=True)
    official = models.BooleanField(default=False, help_text="It came with the programbench package.")
    branch_count = models.PositiveIntegerField(default=0)
    # `test_count` includes the tests that are ignored or struck.
    test_count = models.PositiveIntegerField(default=0)
    counted_count = models.PositiveIntegerField(default=0, help_text="Tests neither ignored nor struck.")

    objects = TaskQuerySet.as_manager()

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.id

    def get_absolute_url(self) -> str:
        return reverse("task", args=[self.id])

    @property
    def name(self) -> str:
        return self.repository or self.id

    @property
    def labels(self) -> TaskLabels:
        """Returns the description and the category from the task's task.yaml, if it has either.

        Otherwise they come from data/task-labels.csv, which ships with the site, and which a language model
        wrote. Those are not copied to the database, so that an upgrade of the site updates them.
        """
        stated_labels = TaskLabels(
            description=self.stated_description, category=self.stated_category, model_labelled=False
        )
        if self.stated_description or self.stated_category:
            return stated_labels
        return shipped_labels().get(self.id, stated_labels)

    @property
    def category_name(self) -> str:
        return category_name(self.labels.category)

    @property
    def source_url(self) -> str | None:
        """Returns the original program's address on GitHub, if its repository has the form `owner/name`."""
        if not re.fullmatch(r"[\w.-]+/[\w.-]+", self.repository):
            return None
        repository_url = f"https://github.com/{self.repository}"
        if not self.commit:
            return repository_url
        return f"{repository_url}/tree/{quote(self.commit)}"

    @property
    def tests_url(self) -> str | None:
        """Returns where the task's tests are published, which is known only for official tasks."""
        return f"{_TESTS_DATA_SET_URL}/tree/main/{self.id}" if self.official else None


class TaskSuite(models.Model):
    """One task's test names and ignore lists, which are too large to load with every task."""

    task = models.OneToOneField(Task, models.CASCADE, primary_key=True)
    # `packed` is the suite as `pack_suite` writes it.
    packed = models.BinaryField()
    # `recipe_data` is an EvaluationSettings as JSON. Read it through `evaluation_settings`.
    recipe_data = models.JSONField(default=dict)

    def __str__(self) -> str:
        return self.task_id

    @property
    def suite(self) -> Suite:
        """Returns the unpacked suite. Each access unpacks it again, so callers should keep the result."""
        return unpack_suite(self.packed)

    @property
    def evaluation_settings(self) -> EvaluationSettings:
        """Returns what an evaluation of the task needs besides the test names."""
        return msgspec.convert(self.recipe_data, EvaluationSettings)


class StoredCatalogue(Mapping[str, Suite]):
    """Maps task ids to suites. It loads a suite each time it is asked for, so only one need be in memory."""

    def __init__(self, *, public_only: bool = False) -> None:
        tasks = Task.objects.public() if public_only else Task.objects.all()
        # A dict serves as a set that keeps the tasks' order.
        self._ids = dict.fromkeys(tasks.values_list("id", flat=True))

    def __getitem__(self, task: str) -> Suite:
        if task not in self._ids:
            raise KeyError(task)
        # An import asks for hundreds of suites, and building a QuerySet takes as long as unpacking one.
        with connection.cursor() as cursor:
            cursor.execute("SELECT packed FROM leaderboard_tasksuite WHERE task_id = %s", [task])
            row = cursor.fetchone()
        if row is None:
            raise KeyError(task)
        return unpack_suite(row[0])

    def __contains__(self, task: object) -> bool:
        return task in self._ids

    def __iter__(self) -> Iterator[str]:
        return iter(self._ids)

    def __len__(self) -> int:
        return len(self._ids)


class CatalogueInMemory(Mapping[str, Suite]):
    """Maps task ids to suites, and keeps each suite that it unpacks, for work that reads many runs."""

    def __init__(self) -> None:
        self._packed_suites: dict[str, bytes] = {}
        self._suites: dict[str, Suite] = {}
        self.refresh()

    def refresh(self) -> None:
        """Catches up with the database. Only the suites that have changed will be unpacked again."""
        rows = TaskSuite.objects.order_by("task_id").values_list("task", "packed")
        packed_suites = {task_id: bytes(packed) for task_id, packed in rows}
        self._suites = {
            task_id: suite
            for task_id, suite in self._suites.items()
            if packed_suites.get(task_id) == self._packed_suites[task_id]
        }
        self._packed_suites = packed_suites

    def __getitem__(self, task: str) -> Suite:
        if task not in self._suites:
            self._suites[task] = unpack_suite(self._packed_suites[task])
        return self._suites[task]

    def __contains__(self, task: object) -> bool:
        return task in self._packed_suites

    def __iter__(self) -> Iterator[str]:
        return iter(self._packed_suites)

    def __len__(self) -> int:
        return len(self._packed_suites)
