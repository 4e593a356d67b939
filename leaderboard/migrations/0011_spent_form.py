import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("leaderboard", "0010_leftover_strike_decisions")]

    operations = [
        migrations.CreateModel(
            name="SpentForm",
            fields=[
                ("digest", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("leads_to", models.TextField()),
                ("note", models.TextField()),
                ("created", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
            ],
        )
    ]
