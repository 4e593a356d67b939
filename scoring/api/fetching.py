"""The API route that fetches the details of a registry entry: its eval.json files, logs and trajectories."""

from rest_framework.request import Request
from rest_framework.response import Response

from leaderboard.api.staff import StaffView, operation
from leaderboard.queries.lookups import NotFoundError, find_published_run
from scoring.actions.fetching import last_fetch_job, start_fetch
from scoring.api.serializers import FetchSerializer


class FetchDetails(StaffView):
    @operation("GetFetch", "The last fetch of a run's details", answer=FetchSerializer)
    def get(self, request: Request, run_id: str) -> Response:
        run, _board = find_published_run(request.user, run_id)
        job = last_fetch_job(run)
        if job is None:
            raise NotFoundError("Its details have not been asked for.")
        return Response(FetchSerializer(job).data)

    @operation("CreateFetch", "Fetch a run's details from its source", answer=FetchSerializer, status=202)
    def post(self, request: Request, run_id: str) -> Response:
        run, _board = find_published_run(request.user, run_id)
        job = start_fetch(run)
        return Response(FetchSerializer(job).data, status=202)
