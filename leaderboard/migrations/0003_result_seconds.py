from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("leaderboard", "0002_file_reference")]

    operations = [
        migrations.AddField(model_name="result", name="seconds", field=models.FloatField(null=True))
    ]
