"""Defines boards, and the ranks and scores that are stored for them."""

import numpy as np
from django.db import models
from django.db.models import Case, Count, Q, When
from django.urls import reverse

from leaderboard.core.statistics import Floats
from leaderboard.models.fields import Viewer, validate_id
from leaderboard.models.tasks import DIFFICULTIES, Task

# These are the slugs of ProgramBench's own board, and of the board of simulated runs that `setup` can make.
OFFICIAL = "official"
SAMPLE_BOARD_SLUG = "sample"


class BoardQuerySet(models.QuerySet["Board"]):
    def visible_to(self, viewer: Viewer) -> "BoardQuerySet":
        return self if viewer.is_staff else self.filter(public=True)

    def in_menu_order(self) -> "BoardQuerySet":
        """Sorts the boards: the official one, its subsets by difficulty, other real ones, simulated ones."""
        leading_slugs = (OFFICIAL, *DIFFICULTIES)
        positions = [When(slug=slug, then=position) for position, slug in enumerate(leading_slugs)]
        return self.order_by(Case(*positions, default=len(positions)), "simulated", "name")

    def supersets_of(self, board: "Board") -> "BoardQuerySet":
        """Returns the larger boards that have all of this board's tasks, and whose runs it may borrow.

        Simulated boards neither lend nor borrow, and a public board borrows only from public ones.
        """
        if board.simulated:
            return self.none()
        task_ids = list(board.tasks.values_list("id", flat=True))
        candidates = self.filter(simulated=False)
        if board.public:
            candidates = candidates.filter(public=True)
        return candidates.alias(
            task_count=Count("tasks"),
            shared_task_count=Count("tasks", filter=Q(tasks__in=task_ids)),
        ).filter(shared_task_count=len(task_ids), task_count__gt=len(task_ids))


class Board(models.Model):
    """One leaderboard: a set of tasks, over which runs are scored and ranked."""

    class Feedback(models.TextChoices):
        """What a team may learn by having this site test a solution to one of the board's tasks."""

        OFF = "off", "Off"
        COUNTS = "counts", "How many tests passed"
        MESSAGES = "messages", "Also the names and messages of failing tests"

    slug = models.CharField(primary_key=True, max_length=200, validators=[validate_id])
    name = models.CharField(max_length=200)
    description = models.TextField(blank=True)
    public = models.BooleanField(default=True, help_text="Otherwise only staff see the board and its runs.")
    simulated = models.BooleanField(default=False)
    feedback = models.CharField(
        "feedback from tests",
        max_length=10,
        choices=Feedback,
        default=Feedback.OFF,
        help_text="Teams may then run their code on the workers, if the board is public. "
        "A solution can put whatever it reads in the tests into its messages.",
    )
    tasks = models.ManyToManyField(Task, related_name="boards")

    objects = BoardQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("home") if self.is_official else reverse("board", args=[self.slug])

    @property
    def is_official(self) -> bool:
        return self.slug == OFFICIAL


class Ranks(models.Model):
    """A board's ranks, which are stored so that a page about one run need not score all the others."""

    board = models.OneToOneField(Board, models.CASCADE, primary_key=True, related_name="+")
    # The ranks are valid only while `stamp` equals `cache_stamp()`, which changes with the code or the data.
    stamp = models.CharField(max_length=80)
    # Each ranked configuration's slug maps to its rank.
    by_configuration = models.JSONField(default=dict)

    def __str__(self) -> str:
        return f"The ranks on {self.board_id}"


class PackedBoard(models.Model):
    """The score, cost and calls of a board's own runs on each of its tasks, as one array.

    Runs that the board borrows are not included. Without the array, each page of the board would have to read
    every Result row, which is many times slower.
    """

    # Each value is a little-endian double.
    VALUE_TYPE = "<f8"

    board = models.OneToOneField(Board, models.CASCADE, primary_key=True, related_name="+")
    # Like the ranks, the values are valid only while `stamp` equals `cache_stamp()`.
    stamp = models.CharField(max_length=80)
    revision_ids = models.JSONField()
    task_ids = models.JSONField()
    packed = models.BinaryField()

    def __str__(self) -> str:
        return f"The packed results on {self.board_id}"

    def unpack(self) -> Floats:
        """Returns the array, whose three axes are `revision_ids`, then (score, cost, calls), then `task_ids`.

        For example, `array[0, 1, 2]` is the first revision's cost on the third task. NaN means no value.
        """
        values = np.frombuffer(self.packed, self.VALUE_TYPE)
        return values.reshape(len(self.revision_ids), -1, len(self.task_ids))
