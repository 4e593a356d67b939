"""The warnings that the first release stored with an upload keep their wording, on pages and in the API."""

from importlib import import_module

import pytest
from django.apps import apps

from leaderboard.models import Upload, UploadPart

migration = import_module("leaderboard.migrations.0004_warning_codes")


@pytest.mark.django_db
def test_the_migration_parts_a_warning_from_its_advice():
    stored = [
        "A model (--fast) is odd.",
        "Strikes were left out. To make them, ask for it (--strikes apply).",
    ]
    UploadPart.objects.create(upload=Upload.objects.create(name="old.zip"), warnings=stored)
    migration.convert_warnings(apps, None)
    warnings = UploadPart.objects.get().warnings_at_publication
    assert [str(warning) for warning in warnings] == stored
    assert [warning.page_text for warning in warnings] == [
        "A model (--fast) is odd.",
        "Strikes were left out. "
        "To make them, choose “Make them” under “The strikes in its files” before you publish.",
    ]
