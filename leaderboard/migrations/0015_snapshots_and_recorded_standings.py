import django.core.validators
import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("leaderboard", "0014_challenges"),
    ]

    operations = [
        migrations.AddField(
            model_name="event",
            name="standing_data",
            field=models.JSONField(null=True),
        ),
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
                    ("challenge_accepted", "Challenge accepted"),
                    ("challenge_retracted", "Challenge retracted"),
                    ("snapshot", "Snapshot"),
                ],
                max_length=20,
            ),
        ),
        migrations.CreateModel(
            name="Snapshot",
            fields=[
                (
                    "name",
                    models.CharField(
                        max_length=200,
                        primary_key=True,
                        serialize=False,
                        validators=[
                            django.core.validators.RegexValidator(
                                "\\A[A-Za-z0-9_][A-Za-z0-9._-]{0,199}\\Z",
                                "Use letters, digits and . _ -, starting with a letter or a digit.",
                            )
                        ],
                    ),
                ),
                ("board_slug", models.CharField(max_length=200)),
                ("board_name", models.CharField(max_length=200)),
                ("simulated", models.BooleanField()),
                ("staff_only", models.BooleanField()),
                ("created", models.DateTimeField()),
                ("document", models.TextField()),
                ("sha256", models.CharField(max_length=64)),
                (
                    "board",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="snapshots",
                        to="leaderboard.board",
                    ),
                ),
            ],
            options={
                "ordering": ["-created", "name"],
            },
        ),
        migrations.AddField(
            model_name="event",
            name="snapshot",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="leaderboard.snapshot",
            ),
        ),
        migrations.CreateModel(
            name="SnapshotRun",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("frozen_id", models.CharField(max_length=200)),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="leaderboard.run"
                    ),
                ),
                (
                    "snapshot",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="run_links",
                        to="leaderboard.snapshot",
                    ),
                ),
            ],
        ),
    ]
