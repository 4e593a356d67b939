from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("scoring", "0001_initial")]

    operations = [
        migrations.RenameField(model_name="taskevaluation", old_name="wanting", new_name="missing_packages"),
    ]
