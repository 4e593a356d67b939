# The earlier table named a draft by its number, which a restored site can give out again. No release had it.

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("leaderboard", "0025_quotas")]

    operations = [
        migrations.DeleteModel(name="UploadedRun"),
        migrations.CreateModel(
            name="UploadedRun",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="leaderboard.team"
                    ),
                ),
                (
                    "part",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="leaderboard.uploadpart",
                    ),
                ),
                ("boards", models.ManyToManyField(related_name="+", to="leaderboard.board")),
            ],
        ),
    ]
