"""Makes and revokes the link that shows a draft to someone who has no account."""

from django.contrib.auth.models import AnonymousUser

from leaderboard.actions.transactions import write_transaction
from leaderboard.core.errors import LeaderboardError
from leaderboard.models import ShareLink, Team
from leaderboard.models.fields import Viewer
from leaderboard.queries.drafts import draft_as_run
from leaderboard.queries.lookups import find_upload_part


def make_link(viewer: Viewer, part_id: int) -> ShareLink:
    """Returns the draft's link, which is made if it has none. Nothing public changes."""
    with write_transaction():
        part = find_upload_part(viewer, part_id)
        if part.published:
            raise LeaderboardError("This run is published, so it needs no private link.")
        if part.upload.team != Team.objects.of(viewer):
            raise LeaderboardError("Only the team that uploaded a draft may share it.")
        # A draft is shown among its board's runs. If that board is only for staff, a link would reveal it
        # to anyone. So the draft is looked up as an anonymous visitor, for whom such a board gives None.
        if draft_as_run(AnonymousUser(), part, part.run_id_as_draft) is None:
            raise LeaderboardError("Only a draft for a public board can be shared.")
        link, _ = ShareLink.objects.get_or_create(part=part)
        return link


def revoke_link(viewer: Viewer, part_id: int) -> None:
    """Ends the draft's link, if it has one. Staff may end a team's link too."""
    with write_transaction():
        ShareLink.objects.filter(part=find_upload_part(viewer, part_id)).delete()
