import django.core.validators
from django.db import migrations, models

import leaderboard.models.lenses


class Migration(migrations.Migration):
    dependencies = [
        ("leaderboard", "0026_uploaded_runs"),
    ]

    operations = [
        migrations.AlterField(
            model_name="board",
            name="slug",
            field=models.CharField(
                max_length=200,
                primary_key=True,
                serialize=False,
                validators=[
                    django.core.validators.RegexValidator(
                        "\\A[A-Za-z0-9_][A-Za-z0-9._-]{0,199}\\Z",
                        "Use letters, digits and . _ -, starting with a letter, a digit or _.",
                    )
                ],
            ),
        ),
        migrations.AlterField(
            model_name="configuration",
            name="slug",
            field=models.CharField(
                max_length=200,
                primary_key=True,
                serialize=False,
                validators=[
                    django.core.validators.RegexValidator(
                        "\\A[A-Za-z0-9_][A-Za-z0-9._-]{0,199}\\Z",
                        "Use letters, digits and . _ -, starting with a letter, a digit or _.",
                    )
                ],
            ),
        ),
        migrations.AlterField(
            model_name="lens",
            name="slug",
            field=models.CharField(
                max_length=200,
                primary_key=True,
                serialize=False,
                validators=[
                    django.core.validators.RegexValidator(
                        "\\A[A-Za-z0-9_][A-Za-z0-9._-]{0,199}\\Z",
                        "Use letters, digits and . _ -, starting with a letter, a digit or _.",
                    ),
                    leaderboard.models.lenses._not_built_in,
                ],
            ),
        ),
        migrations.AlterField(
            model_name="run",
            name="id",
            field=models.CharField(
                max_length=200,
                primary_key=True,
                serialize=False,
                validators=[
                    django.core.validators.RegexValidator(
                        "\\A[A-Za-z0-9_][A-Za-z0-9._-]{0,199}\\Z",
                        "Use letters, digits and . _ -, starting with a letter, a digit or _.",
                    )
                ],
            ),
        ),
        migrations.AlterField(
            model_name="snapshot",
            name="name",
            field=models.CharField(
                max_length=200,
                primary_key=True,
                serialize=False,
                validators=[
                    django.core.validators.RegexValidator(
                        "\\A[A-Za-z0-9_][A-Za-z0-9._-]{0,199}\\Z",
                        "Use letters, digits and . _ -, starting with a letter, a digit or _.",
                    )
                ],
            ),
        ),
        migrations.AlterField(
            model_name="team",
            name="slug",
            field=models.CharField(
                max_length=200,
                primary_key=True,
                serialize=False,
                validators=[
                    django.core.validators.RegexValidator(
                        "\\A[A-Za-z0-9_][A-Za-z0-9._-]{0,199}\\Z",
                        "Use letters, digits and . _ -, starting with a letter, a digit or _.",
                    )
                ],
            ),
        ),
    ]
