from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("leaderboard", "0028_ticked_attestations"),
    ]

    operations = [
        migrations.AddField(
            model_name="job",
            name="site_is_at_fault",
            field=models.BooleanField(default=False),
        ),
    ]
