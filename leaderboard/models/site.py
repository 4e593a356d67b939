from uuid import UUID, uuid4

from django.db import models


class SiteState(models.Model):
    """One row. Writers lock it, so they take turns."""

    # Random, so that not even a restored backup reuses one.
    data_version = models.UUIDField(default=uuid4)
    # Labels this site's containers, so that sites can share an engine.
    identity = models.UUIDField(default=uuid4)
    catalogue_version = models.CharField(max_length=40, blank=True)

    def __str__(self) -> str:
        return str(self.data_version)

    @classmethod
    def version(cls) -> UUID | None:
        return cls.objects.filter(pk=1).values_list("data_version", flat=True).first()


class FileReference(models.Model):
    """Stored files that something other than a revision still needs."""

    owner = models.CharField(primary_key=True, max_length=250)
    files_blob = models.CharField(max_length=64)

    def __str__(self) -> str:
        return self.owner


class Tombstone(models.Model):
    """Something that an admin deleted, and that neither a sync nor `setup` may bring back."""

    class Kind(models.TextChoices):
        RUN = "run"
        BOARD = "board"

    kind = models.CharField(max_length=10, choices=Kind)
    key = models.CharField(max_length=200)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["kind", "key"], name="one_tombstone")]

    def __str__(self) -> str:
        return f"{self.kind} {self.key}"
