import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("scoring", "0002_missing_packages")]

    operations = [
        migrations.AddField(model_name="evaluation", name="replay", field=models.BooleanField(default=True)),
        migrations.AddField(model_name="taskevaluation", name="control", field=models.JSONField(null=True)),
        migrations.AddField(
            model_name="taskevaluation",
            name="control_problem",
            field=models.TextField(blank=True, default=""),
        ),
        migrations.AddField(model_name="taskevaluation", name="replay", field=models.JSONField(null=True)),
        migrations.CreateModel(
            name="Control",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("environment_digest", models.CharField(max_length=64)),
                ("created", models.DateTimeField(default=django.utils.timezone.now)),
                ("was_built", models.BooleanField()),
                ("failed_tests", models.JSONField(default=list)),
                ("likely_cause", models.TextField(blank=True)),
                ("recording", models.BinaryField(null=True)),
                (
                    "task",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="leaderboard.task"
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("task", "environment_digest"), name="one_control_an_environment"
                    )
                ],
            },
        ),
    ]
