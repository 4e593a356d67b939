"""Lists every revision that has files, so that the next start reads them again with mended readers."""

from typing import Any

from django.db import migrations, models


def list_revisions_with_files(apps: Any, schema_editor: Any) -> None:
    revisions = apps.get_model("leaderboard", "Revision").objects.exclude(files_blob="").order_by("id")
    revision_ids = list(revisions.values_list("id", flat=True))
    apps.get_model("leaderboard", "SiteState").objects.update(revisions_to_reread=revision_ids)


class Migration(migrations.Migration):
    dependencies = [("leaderboard", "0005_former_ids_and_synced_entries")]

    operations = [
        migrations.AddField(
            model_name="sitestate", name="revisions_to_reread", field=models.JSONField(default=list)
        ),
        migrations.RunPython(list_revisions_with_files),
    ]
