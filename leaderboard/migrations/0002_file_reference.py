from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("leaderboard", "0001_initial")]

    operations = [migrations.RenameModel(old_name="Holding", new_name="FileReference")]
