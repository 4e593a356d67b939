"""Gives the history old and new values and lists of tests, and gives each revision a file name."""

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("leaderboard", "0007_unstated_set_up")]

    operations = [
        migrations.AddField(model_name="revision", name="file_name", field=models.TextField(blank=True)),
        migrations.AddField(model_name="event", name="changes_data", field=models.JSONField(default=list)),
        migrations.AlterField(
            model_name="event",
            name="kind",
            field=models.CharField(
                choices=[
                    ("published", "Published"),
                    ("revised", "New revision"),
                    ("edited", "Edited"),
                    ("withdrawn", "Withdrawn"),
                    ("reinstated", "Reinstated"),
                    ("verified", "Re-run here"),
                    ("deleted", "Deleted"),
                    ("struck", "Tests struck"),
                    ("unstruck", "Strike undone"),
                    ("strikes_changed", "Strikes changed"),
                    ("disqualified", "Disqualified"),
                    ("requalified", "Disqualification undone"),
                ],
                max_length=20,
            ),
        ),
        migrations.CreateModel(
            name="StrikeDetail",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("kind", models.CharField(max_length=20)),
                ("test_count", models.PositiveIntegerField()),
                ("tests", models.JSONField()),
                (
                    "event",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="strike_details",
                        to="leaderboard.event",
                    ),
                ),
                (
                    "task",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="leaderboard.task"
                    ),
                ),
            ],
            options={"ordering": ["id"]},
        ),
    ]
