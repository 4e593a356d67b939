import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("leaderboard", "0001_initial"),
        ("scoring", "0004_challenges"),
    ]

    operations = [
        migrations.CreateModel(
            name="EvaluatedResult",
            fields=[
                (
                    "result",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="leaderboard.result",
                    ),
                ),
                ("control", models.JSONField(null=True)),
                ("replay", models.JSONField(null=True)),
            ],
        ),
    ]
