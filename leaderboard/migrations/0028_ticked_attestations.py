from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("leaderboard", "0027_id_advice"),
    ]

    operations = [
        migrations.AddField(
            model_name="uploadpart",
            name="ticked_attestations",
            field=models.JSONField(default=list),
        ),
    ]
