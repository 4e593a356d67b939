from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("leaderboard", "0015_snapshots_and_recorded_standings"),
    ]

    operations = [
        migrations.AddField(
            model_name="task",
            name="stated_category",
            field=models.CharField(blank=True, max_length=200),
        ),
        migrations.AddField(
            model_name="task",
            name="stated_description",
            field=models.CharField(blank=True, max_length=200),
        ),
    ]
