from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("leaderboard", "0013_upgraded_set_ups"),
    ]

    operations = [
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
                ],
                max_length=20,
            ),
        ),
    ]
