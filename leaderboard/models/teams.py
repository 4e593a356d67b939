"""Defines teams of submitters, who bring runs but cannot publish them."""

from django.conf import settings
from django.db import models
from django.db.models.functions import Lower
from django.utils import timezone

from leaderboard.core.names import MAX_LENGTH
from leaderboard.models.fields import Viewer, validate_id


class TeamQuerySet(models.QuerySet["Team"]):
    def of(self, viewer: Viewer) -> "Team | None":
        """Returns the team for which the viewer acts. Staff act for the site, so they have none."""
        if viewer.is_staff or viewer.pk is None:
            return None
        return self.filter(memberships__user=viewer.pk).first()


class Team(models.Model):
    """A lab or a person outside the staff. Its members see each other's drafts."""

    slug = models.CharField(primary_key=True, max_length=MAX_LENGTH, validators=[validate_id])
    name = models.CharField(
        max_length=MAX_LENGTH, help_text="The public sees this as the submitter of the team’s runs."
    )
    created = models.DateTimeField(default=timezone.now, editable=False)

    objects = TeamQuerySet.as_manager()

    class Meta:
        ordering = ["slug"]
        constraints = [
            models.UniqueConstraint(
                Lower("name"), name="one_team_a_name", violation_error_message="Another team has this name."
            )
        ]

    def __str__(self) -> str:
        return self.name


class Membership(models.Model):
    """Makes a user a submitter. A user is in one team at most, so no form needs to ask which team."""

    user = models.OneToOneField(
        settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True, related_name="membership"
    )
    team = models.ForeignKey(Team, models.CASCADE, related_name="memberships")

    def __str__(self) -> str:
        return f"{self.user} in {self.team}"
