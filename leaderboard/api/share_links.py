"""Serves the route by which a draft's owners read, make and revoke its share link."""

from typing import Any

from rest_framework import serializers
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response

from leaderboard.api.staff import StaffView, operation
from leaderboard.models import ShareLink
from leaderboard.queries.lookups import NotFoundError, find_upload_part
from leaderboard.teams.share_links import make_link, revoke_link


class ShareLinkSerializer(serializers.Serializer[Any]):
    run = serializers.CharField(
        source="run_id",
        help_text="Use this in place of a run's id to read the draft through the API, without a token.",
    )
    page = serializers.SerializerMethodField(help_text="The URL of the draft's page, to give to others.")
    created = serializers.DateTimeField()

    def get_page(self, link: ShareLink) -> str:
        return str(self.context["request"].build_absolute_uri(link.get_absolute_url()))


class DraftLink(StaffView):
    # Any logged-in user passes this check. Each method then finds only the drafts that the user may see.
    permission_classes = [IsAuthenticated]
    serializer_class = ShareLinkSerializer

    @operation("GetDraftLink", "A draft's share link", ShareLinkSerializer)
    def get(self, request: Request, part_id: int) -> Response:
        link = ShareLink.objects.filter(part=find_upload_part(request.user, part_id)).first()
        if link is None:
            raise NotFoundError("This draft has no link.")
        return Response(self.get_serializer(link).data)

    @operation("CreateDraftLink", "Share a draft", ShareLinkSerializer)
    def post(self, request: Request, part_id: int) -> Response:
        """A draft has one link at most, so asking again gives the same one."""
        return Response(self.get_serializer(make_link(request.user, part_id)).data)

    @operation("RevokeDraftLink", "Revoke a draft's share link", None, status=204)
    def delete(self, request: Request, part_id: int) -> Response:
        revoke_link(request.user, part_id)
        return Response(status=204)
