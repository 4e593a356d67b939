import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("leaderboard", "0016_stated_task_labels"),
    ]

    operations = [
        migrations.CreateModel(
            name="FileAnalysis",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("digest", models.CharField(max_length=64)),
                (
                    "kind",
                    models.CharField(
                        choices=[("trajectory", "Trajectory"), ("solution", "Solution")], max_length=10
                    ),
                ),
                ("rules_version", models.PositiveIntegerField(default=0)),
                ("unfinished_reads", models.PositiveIntegerField(default=0)),
                ("facts", models.JSONField(null=True)),
                ("error", models.TextField(blank=True)),
                ("suspicions", models.JSONField(default=list)),
            ],
            options={
                "verbose_name_plural": "file analyses",
            },
        ),
        migrations.CreateModel(
            name="StoredCommand",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("step", models.PositiveIntegerField()),
                ("command_class", models.CharField(max_length=20)),
                ("text", models.TextField()),
                ("is_cut", models.BooleanField(default=False)),
            ],
        ),
        migrations.AddField(
            model_name="result",
            name="solution_blob",
            field=models.CharField(blank=True, max_length=64),
        ),
        migrations.AddField(
            model_name="revision",
            name="analysed_version",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddIndex(
            model_name="result",
            index=models.Index(fields=["trajectory_blob", "task"], name="result_trajectory"),
        ),
        migrations.AddIndex(
            model_name="result",
            index=models.Index(fields=["solution_blob", "task"], name="result_solution"),
        ),
        migrations.AddField(
            model_name="fileanalysis",
            name="task",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="leaderboard.task"
            ),
        ),
        migrations.AddField(
            model_name="storedcommand",
            name="analysis",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="commands",
                to="leaderboard.fileanalysis",
            ),
        ),
        migrations.AddConstraint(
            model_name="fileanalysis",
            constraint=models.UniqueConstraint(fields=("digest", "task", "kind"), name="one_analysis_a_file"),
        ),
    ]
