"""The pages and API routes of the scoring app."""

from django.urls import path

from scoring.api import challenges as challenges_api
from scoring.api import evaluations as evaluations_api
from scoring.api.feedback import AskForFeedback, GetFeedback
from scoring.api.fetching import FetchDetails
from scoring.api.replay import GetReplay
from scoring.api.verification import GetVerification
from scoring.web import challenges, downloads, evaluations, runs

app_name = "scoring"

_EVALUATION_PAGE = "evaluations/<int:evaluation_id>/"
# The parameter's name, `key`, is published in the OpenAPI schema, so it must not change.
_EVALUATION_API = "api/v1/evaluations/<int:key>/"
_CHALLENGE_API = "api/v1/challenges/<int:challenge_id>/"

urlpatterns = [
    path("evaluations/", evaluations.evaluation_list, name="evaluations"),
    path(_EVALUATION_PAGE, evaluations.evaluation_detail, name="evaluation"),
    path(f"{_EVALUATION_PAGE}live/", evaluations.live_fragment, name="live"),
    path(f"{_EVALUATION_PAGE}results.zip", downloads.all_eval_files, name="results"),
    path(f"{_EVALUATION_PAGE}tasks/<str:task_id>/eval.json", downloads.one_eval_file, name="eval-file"),
    path("manage/runs/<str:run_id>/verify/", runs.verify_run, name="verify"),
    path("runs/<str:run_id>/verification/", runs.verification_report, name="verification"),
    path("runs/<str:run_id>/tasks/<str:task_id>/replay/", runs.replay_page, name="replay"),
    path("api/v1/evaluations/", evaluations_api.EvaluationList.as_view(), name="api-evaluations"),
    path(_EVALUATION_API, evaluations_api.EvaluationDetail.as_view(), name="api-evaluation"),
    path(f"{_EVALUATION_API}cancel/", evaluations_api.CancelEvaluation.as_view(), name="api-cancel"),
    path(f"{_EVALUATION_API}retry/", evaluations_api.RetryEvaluation.as_view(), name="api-retry"),
    path(f"{_EVALUATION_API}review/", evaluations_api.ReviewTask.as_view(), name="api-review"),
    path(f"{_EVALUATION_API}override/", evaluations_api.MakeDraftAnyway.as_view(), name="api-override"),
    path(
        f"{_EVALUATION_API}tasks/<str:task_id>/",
        evaluations_api.EvaluatedTaskDetail.as_view(),
        name="api-task",
    ),
    path(
        f"{_EVALUATION_API}tasks/<str:task_id>/eval.json",
        evaluations_api.EvalFileDownload.as_view(),
        name="api-eval-file",
    ),
    path("api/v1/runs/<str:run_id>/verification/", GetVerification.as_view(), name="api-verification"),
    path("api/v1/runs/<str:run_id>/results/<str:task_id>/replay/", GetReplay.as_view(), name="api-replay"),
    path("api/v1/runs/<str:run_id>/fetch/", FetchDetails.as_view(), name="api-fetch"),
    path(
        "manage/runs/<str:run_id>/tasks/<str:task_id>/challenges/",
        challenges.challenge_list,
        name="challenges",
    ),
    path("manage/challenges/<int:challenge_id>/", challenges.challenge_detail, name="challenge"),
    path(
        "api/v1/runs/<str:run_id>/results/<str:task_id>/challenges/",
        challenges_api.ListChallenges.as_view(),
        name="api-challenges",
    ),
    path(_CHALLENGE_API, challenges_api.GetChallenge.as_view(), name="api-challenge"),
    path(f"{_CHALLENGE_API}accept/", challenges_api.AcceptChallenge.as_view(), name="api-accept"),
    path(f"{_CHALLENGE_API}retract/", challenges_api.RetractChallenge.as_view(), name="api-retract"),
    path("api/v1/feedback/", AskForFeedback.as_view(), name="api-ask-feedback"),
    path("api/v1/feedback/<uuid:feedback_id>/", GetFeedback.as_view(), name="api-feedback"),
]
