"""Defines the site's own bookkeeping: its state, the files that it must keep, and what was deleted."""

from uuid import UUID, uuid4

from django.db import models


class SiteState(models.Model):
    """The state of the whole site, in a single row. Every writer locks that row, so writers take turns."""

    # Each change that the public can see sets a new version, which makes cached answers stale.
    # Versions are random, so that not even a restored backup reuses one.
    data_version = models.UUIDField(default=uuid4)
    # This random id is put as a label on the site's Docker containers, so that several sites can share one
    # engine and still tell their containers apart.
    identity = models.UUIDField(default=uuid4)
    # The tasks were last loaded from this version of the programbench package.
    catalogue_version = models.CharField(max_length=40, blank=True)
    # When a release parses files differently, its migration puts the ids of the stored revisions here.
    # The next start reads each revision's files again, corrects the revision, and takes it off the list.
    revisions_to_reread = models.JSONField(default=list)

    def __str__(self) -> str:
        return str(self.data_version)

    @classmethod
    def current_data_version(cls) -> UUID | None:
        """Returns the current data version, or None before the row exists."""
        return cls.objects.filter(pk=1).values_list("data_version", flat=True).first()


class FileReference(models.Model):
    """Keeps stored files from being deleted while their owner, a task or an evaluation, needs them."""

    # The owner is a text that names what needs the files, such as `task <id>`.
    owner = models.CharField(primary_key=True, max_length=250)
    # `files_blob` is the digest of the file list that names the files to keep.
    files_blob = models.CharField(max_length=64)

    def __str__(self) -> str:
        return self.owner


class Tombstone(models.Model):
    """Names a run or a board that an admin deleted, so that no sync or `setup` brings it back."""

    class Kind(models.TextChoices):
        RUN = "run"
        BOARD = "board"

    kind = models.CharField(max_length=10, choices=Kind)
    # The key is the board's slug, or the run's id, or what `results_key` gives for the run's results.
    key = models.CharField(max_length=200)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["kind", "key"], name="one_tombstone")]

    def __str__(self) -> str:
        return f"{self.kind} {self.key}"

    @staticmethod
    def results_key(results_hash: str) -> str:
        """Returns the key that recognises a deleted run by its `Revision.results_hash`, whatever its id.

        The key has a colon, which no run's id has, so the two kinds of key cannot clash.
        """
        return f"results:{results_hash}"
