"""Gives each stored revision the name of the upload that it came from, where that upload is still listed."""

from datetime import timedelta
from typing import Any

from django.db import migrations

# A published upload points at its run, and not at its revision. But the two were stored in one transaction,
# so the revision is the one that was made at about the same time.
_LONGEST_TRANSACTION = timedelta(seconds=30)
# An upload that got this warning made no revision.
_NOTHING_CHANGED = "These results are already there"


def _revision_of(part: Any, revisions: Any) -> Any:
    """Returns the revision that an upload's part made, or None unless exactly one can have come from it."""
    if part.draft_id:
        return revisions.filter(pk=part.draft_id).first()
    if part.run_id is None or any(
        warning["message"].startswith(_NOTHING_CHANGED) for warning in part.warnings
    ):
        return None
    upload = part.upload
    if upload.job and upload.job.finished:
        # A check marks its job as finished just before it stores the drafts.
        period = (upload.job.finished, upload.job.finished + _LONGEST_TRANSACTION)
    else:
        # A command or an evaluation makes its drafts just before it stores the upload.
        period = (upload.created - _LONGEST_TRANSACTION, upload.created)
    candidates = list(revisions.filter(run=part.run_id, created__range=period))
    return candidates[0] if len(candidates) == 1 else None


def name_revisions(apps: Any, schema_editor: Any) -> None:
    revisions = apps.get_model("leaderboard", "Revision").objects
    revisions_of_files = revisions.filter(origin__in=["import", "evaluation"]).exclude(files_blob="")
    # The newest upload goes first, so that its revision is no longer a candidate for an earlier upload.
    parts = apps.get_model("leaderboard", "UploadPart").objects.select_related("upload__job").order_by("-id")
    for part in parts:
        revision = _revision_of(part, revisions_of_files.filter(file_name=""))
        if revision is None:
            continue
        revision.file_name = part.upload.name
        if revision.origin == "evaluation":
            revision.file_name = revision.file_name.removeprefix("Evaluated: ")
        revision.save(update_fields=["file_name"])


class Migration(migrations.Migration):
    dependencies = [("leaderboard", "0008_history_details")]

    operations = [migrations.RunPython(name_revisions)]
