"""Serves the snapshots, each of which is a board's ranking that was frozen under a name."""

from dataclasses import dataclass
from typing import Any

import msgspec
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.reverse import reverse

from leaderboard.api.base import ListView
from leaderboard.api.dataclass_views import DataclassView
from leaderboard.api.paging import Pagination
from leaderboard.formats.snapshots import FrozenBoard
from leaderboard.queries.lookups import find_snapshot
from leaderboard.queries.snapshots.changes import ChangesParameters, RankingChanges
from leaderboard.queries.snapshots.showing import load_shown_snapshot, snapshot_list


class SnapshotOutlineSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    board = serializers.CharField(source="board_slug")
    board_name = serializers.CharField()
    simulated = serializers.BooleanField()
    created = serializers.DateTimeField()
    sha256 = serializers.CharField(help_text="The hash of the snapshot's JSON file, as it was frozen.")


@dataclass(frozen=True, kw_only=True)
class SnapshotAnswer(FrozenBoard):
    """A frozen ranking. `sha256` is the hash of its JSON file as it was frozen.

    `unnamed_runs` counts the runs whose names are hidden now, for example because they were withdrawn. While
    it is not 0, `notice` explains this, and the file at `download_url` differs from the frozen one.
    `download_sha256` is the hash of the file that `download_url` gives today.

    `changes` is null unless the request has `since` or `until`.
    """

    sha256: str
    download_url: str
    download_sha256: str
    unnamed_runs: int
    changes: RankingChanges | None


class ListSnapshots(ListView):
    """Snapshots, newest first: rankings that were frozen so that they can be cited."""

    serializer_class = SnapshotOutlineSerializer
    pagination_class = Pagination  # type: ignore[assignment]

    def get(self, request: Request) -> Response:
        snapshots = self.paginate_queryset(snapshot_list(request.user))
        return self.get_paginated_response(self.get_serializer(snapshots, many=True).data)


class GetSnapshot(DataclassView):
    """A snapshot's whole ranking. A run that was withdrawn since keeps its place, with its name hidden."""

    answer_type = SnapshotAnswer
    parameters_class = ChangesParameters

    def get(self, request: Request, name: str) -> Response:
        parameters = ChangesParameters.from_query(request.query_params)
        shown_snapshot = load_shown_snapshot(find_snapshot(request.user, name))
        answer = SnapshotAnswer(
            **vars(shown_snapshot.frozen),
            sha256=shown_snapshot.snapshot.sha256,
            download_url=reverse("snapshot-file", args=[name, "json"], request=request),
            download_sha256=shown_snapshot.download_sha256,
            unnamed_runs=shown_snapshot.unnamed_run_count,
            changes=parameters.changes(request.user, shown_snapshot),
        )
        return Response(msgspec.to_builtins(answer))
