"""Turns each published upload's warnings from bare text into problems, so that pages can word their advice."""

from typing import Any

from django.db import migrations

# The first release ended its warnings about an export's strikes with these sentences.
_CODE_BY_ADVICE = {
    " To make them, ask for it (--strikes apply).": "strikes_left_out",
    " Unless you trust the sender, leave them out (--strikes ignore), or undo them.": "strikes_applied",
}


def as_problem(warning: str) -> dict[str, str]:
    for advice, code in _CODE_BY_ADVICE.items():
        if warning.endswith(advice):
            return {"message": warning.removesuffix(advice), "code": code, "field": "strikes"}
    return {"message": warning}


def convert_warnings(apps: Any, schema_editor: Any) -> None:
    for part in apps.get_model("leaderboard", "UploadPart").objects.all():
        part.warnings = [as_problem(warning) for warning in part.warnings]
        part.save(update_fields=["warnings"])


class Migration(migrations.Migration):
    dependencies = [("leaderboard", "0003_result_seconds")]

    operations = [migrations.RunPython(convert_warnings)]
