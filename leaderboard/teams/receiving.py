"""Takes an uploaded file, within the quotas of its sender's team if they have one."""

from typing import Any

from django.core.files.uploadedfile import UploadedFile

from leaderboard.actions.transactions import write_transaction
from leaderboard.formats.import_options import ImportOptions
from leaderboard.importing import inbox, team_drafts, uploads
from leaderboard.models import Team, Upload
from leaderboard.teams import quotas


def receive(file: "UploadedFile[bytes]", user: Any, options: ImportOptions, *, publish: bool) -> Upload:
    """Stores the file and queues its check. `publish` is ignored for a submitter, who cannot publish."""
    team = Team.objects.of(user)
    if team is None:
        return uploads.receive(file, user, options, publish)
    team_drafts.check_options(team, options)
    with inbox.put_and_drop_on_error(file) as (name, stored_as):
        return receive_stored(name, stored_as, user, options)


def receive_stored(name: str, stored_as: str, user: Any, options: ImportOptions) -> Upload:
    """Makes an upload of a file that `inbox.put` has stored, or raises if it would exceed a quota.

    `name` is the file's name to show, and `stored_as` is its name in storage.
    """
    size_in_bytes = inbox.size_of(stored_as)
    with write_transaction():
        upload = uploads.receive_stored(name, stored_as, user, options)
        if upload.team:
            quotas.spend(upload.team, quotas.Kind.UPLOAD, job=upload.job)
            quotas.reserve_storage(upload.team, name=name, size_in_bytes=size_in_bytes, kept_by=upload)
    return upload
