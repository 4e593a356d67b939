"""Defines the lenses that admins make, with their rules and the tests that those match."""

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from leaderboard.formats.packing import unpack_matches
from leaderboard.models.fields import validate_id
from leaderboard.models.tasks import Task

# The built-in lenses have these slugs, and are not in the database. The first lens counts only the tests that
# the catalogue lists, and the second only those that some run on the board has passed.
LISTED_LENS_SLUG = "listed"
EVER_PASSED_LENS_SLUG = "ever-passed"

MAX_RULES = 250

# A failed test with a smaller weight could be lost in rounding, and its task would then look resolved.
_MIN_NONZERO_WEIGHT = 0.001
_MAX_WEIGHT = 1000


# The first migration imports these two validators, so their names cannot change.
def _not_built_in(slug: str) -> None:
    """Refuses a slug that a built-in lens has."""
    if slug in (LISTED_LENS_SLUG, EVER_PASSED_LENS_SLUG):
        raise ValidationError("A built-in lens has that slug.")


def _nothing_or_enough(weight: float) -> None:
    """Refuses a weight that is above 0 but too small to show in a score."""
    if 0 < weight < _MIN_NONZERO_WEIGHT:
        raise ValidationError(f"Use 0, or at least {_MIN_NONZERO_WEIGHT}.")


class Lens(models.Model):
    """Another way to weigh tests, which readers can pick. It never changes the official ranking."""

    slug = models.CharField(primary_key=True, max_length=200, validators=[validate_id, _not_built_in])
    name = models.CharField(max_length=200)
    description = models.TextField(blank=True, help_text="Why it is worth a look. The public sees this.")

    class Meta:
        ordering = ["name"]
        verbose_name_plural = "lenses"

    def __str__(self) -> str:
        return self.name


class LensRule(models.Model):
    """A weight for the tests that match a pattern. If several rules match a test, the last one applies."""

    lens = models.ForeignKey(Lens, models.CASCADE, related_name="rules")
    task = models.ForeignKey(
        Task, models.PROTECT, null=True, blank=True, related_name="+", help_text="Blank for all."
    )
    pattern = models.CharField(
        max_length=2000, help_text="Text that a name holds, or with * or ? all of the name."
    )
    weight = models.FloatField(
        default=0,
        validators=[MinValueValidator(0), MaxValueValidator(_MAX_WEIGHT), _nothing_or_enough],
        help_text="Other tests weigh 1. 0 leaves a test out.",
    )

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.pattern


class PatternMatches(models.Model):
    """Caches which of one task's tests each lens rule's pattern matches, because matching is slow.

    The row is deleted when the task's suite changes. A pattern that is not stored here is matched on demand.
    """

    task = models.OneToOneField(Task, models.CASCADE, primary_key=True, related_name="+")
    packed = models.BinaryField()

    def __str__(self) -> str:
        return f"The matches on {self.task_id}"

    @property
    def bits_by_pattern(self) -> dict[str, int]:
        """Maps each pattern to a bitset of the suite's tests, in which a set bit means a match."""
        return unpack_matches(self.packed)
