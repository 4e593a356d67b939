"""Defines the record of the forms that staff have sent and that the site has carried out."""

from django.db import models
from django.utils import timezone


class SpentForm(models.Model):
    """A staff form whose action has been done. This row keeps a double click from doing the action twice."""

    # The digest is a hash of the form's one-time token, its sender, its address and its values.
    digest = models.CharField(primary_key=True, max_length=64)
    # If the same form is sent again, it is redirected to the address `leads_to`, where `note` is shown.
    leads_to = models.TextField()
    note = models.TextField()
    created = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return self.digest
