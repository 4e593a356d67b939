"""Defines the record of the forms that staff have sent and that the site has carried out."""

from django.db import models
from django.utils import timezone


class SpentForm(models.Model):
    """A form that was carried out. If it is sent again, it is answered from this row and not carried out."""

    # The digest is a hash of the form's one-time token, its sender, its address and its values.
    digest = models.CharField(primary_key=True, max_length=64)
    # A repeat is redirected to the address `leads_to`, where `note` is shown.
    leads_to = models.TextField()
    note = models.TextField()
    created = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return self.digest
