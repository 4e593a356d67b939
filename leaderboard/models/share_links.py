"""Defines the links that show a draft to someone who has no account."""

import secrets

from django.db import models
from django.urls import reverse
from django.utils import timezone

from leaderboard.core.draft_ids import LINK_PREFIX

_SECRET_BYTES = 16


def new_secret() -> str:
    return secrets.token_hex(_SECRET_BYTES)


class ShareLink(models.Model):
    """A draft's only share link. Anyone who has its secret sees the draft, until this row is deleted."""

    part = models.OneToOneField(
        "leaderboard.UploadPart", models.CASCADE, primary_key=True, related_name="share_link"
    )
    # The secret is not hashed, so that the team can copy the link again. Hashing would protect little,
    # because the secret opens only a draft that is in this same database.
    secret = models.CharField(max_length=64, unique=True, default=new_secret)
    created = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"The link to draft {self.part_id}"

    def get_absolute_url(self) -> str:
        return reverse("run", args=[self.run_id])

    @property
    def run_id(self) -> str:
        """The id under which the link's holder finds the draft, on pages and in the API."""
        return f"{LINK_PREFIX}{self.secret}"
