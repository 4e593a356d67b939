"""Lists the API's routes."""

from django.urls import include, path

from leaderboard.api import (
    analysis,
    behaviour,
    boards,
    configurations,
    failures,
    findings,
    history,
    index,
    publication,
    results,
    runs,
    selection,
    share_links,
    snapshots,
    solutions,
    tasks,
    trajectories,
    uploads,
)
from leaderboard.api.examples import SchemaWithExamples
from leaderboard.web.turns import in_turn

app_name = "api"

version_1_patterns = [
    path("", index.index, name="index"),
    path("boards/", boards.ListBoards.as_view(), name="boards"),
    path("boards/<str:slug>/", boards.GetBoard.as_view(), name="board"),
    path("boards/<str:slug>/standings/", boards.GetStandings.as_view(), name="standings"),
    path("boards/<str:slug>/selection/", selection.GetSelection.as_view(), name="selection"),
    path("configurations/", configurations.ListConfigurations.as_view(), name="configurations"),
    path("configurations/<str:slug>/", configurations.GetConfiguration.as_view(), name="configuration"),
    path("runs/", runs.ListRuns.as_view(), name="runs"),
    path("runs/<str:run_id>/", runs.GetRun.as_view(), name="run"),
    path("runs/<str:run_id>/findings/", findings.ListFindings.as_view(), name="findings"),
    path("runs/<str:run_id>/behaviour/", behaviour.GetRunBehaviour.as_view(), name="run-behaviour"),
    path("runs/<str:run_id>/behaviour/<str:signal>/", behaviour.GetRunSignal.as_view(), name="run-signal"),
    path("runs/<str:run_id>/commands/", behaviour.ListRunCommands.as_view(), name="run-commands"),
    path("runs/<str:run_id>/results/", results.ListRunResults.as_view(), name="run-results"),
    path("runs/<str:run_id>/results/<str:task_id>/", results.GetResult.as_view(), name="result"),
    path(
        "runs/<str:run_id>/results/<str:task_id>/tests/",
        results.ListResultTests.as_view(),
        name="result-tests",
    ),
    path("runs/<str:run_id>/results/<str:task_id>/test/", results.GetResultTest.as_view(), name="outcome"),
    path(
        "runs/<str:run_id>/results/<str:task_id>/failures/", failures.GetFailures.as_view(), name="failures"
    ),
    path(
        "runs/<str:run_id>/results/<str:task_id>/solution/", solutions.GetSolution.as_view(), name="solution"
    ),
    path("tasks/", tasks.ListTasks.as_view(), name="tasks"),
    path("tasks/<str:task_id>/", tasks.GetTask.as_view(), name="task"),
    path("tasks/<str:task_id>/results/", results.ListTaskResults.as_view(), name="task-results"),
    path("tasks/<str:task_id>/tests/", tasks.ListTaskTests.as_view(), name="task-tests"),
    path("boards/<str:slug>/distribution/", analysis.GetDistribution.as_view(), name="distribution"),
    path("boards/<str:slug>/heatmap/", analysis.GetHeatmap.as_view(), name="heatmap"),
    path("boards/<str:slug>/breakdowns/", analysis.GetBreakdowns.as_view(), name="breakdowns"),
    path("boards/<str:slug>/uncertainty/", analysis.GetUncertainty.as_view(), name="uncertainty"),
    path("boards/<str:slug>/behaviour/", behaviour.GetBoardBehaviour.as_view(), name="behaviour"),
    path("boards/<str:slug>/health/", analysis.GetHealth.as_view(), name="health"),
    path("boards/<str:slug>/lenses/", analysis.ListLenses.as_view(), name="lenses"),
    path("boards/<str:slug>/lenses/<str:lens>/", analysis.GetLens.as_view(), name="lens"),
    path("compare/", analysis.Compare.as_view(), name="compare"),
    path("compare/<str:task_id>/", analysis.CompareTests.as_view(), name="compare-tests"),
    path("configurations/<str:slug>/rollouts/", analysis.GetRollouts.as_view(), name="rollouts"),
    path(
        "runs/<str:run_id>/results/<str:task_id>/trajectory/",
        trajectories.GetTrajectory.as_view(),
        name="trajectory",
    ),
    path("tasks/<str:task_id>/health/", analysis.GetTaskHealth.as_view(), name="task-health"),
    path("snapshots/", snapshots.ListSnapshots.as_view(), name="snapshots"),
    path("snapshots/<str:name>/", snapshots.GetSnapshot.as_view(), name="snapshot"),
    path("history/", history.ListHistory.as_view(), name="history"),
    path("history/<int:event_id>/tests/", history.ListHistoryTests.as_view(), name="history-tests"),
    path("requests/", publication.Requests.as_view(), name="requests"),
    path("drafts/<int:part_id>/", publication.TeamDraft.as_view(), name="draft"),
    path("drafts/<int:part_id>/request/", publication.DraftRequest.as_view(), name="request"),
    path("drafts/<int:part_id>/return/", publication.ReturnToTeam.as_view(), name="return"),
    path("drafts/<int:part_id>/link/", share_links.DraftLink.as_view(), name="share-link"),
    path("uploads/", uploads.Uploads.as_view(), name="uploads"),
    path("uploads/<int:upload_id>/", uploads.OneUpload.as_view(), name="upload"),
    path("uploads/<int:upload_id>/publish/", uploads.PublishUpload.as_view(), name="publish"),
    path("uploads/<int:upload_id>/retry/", uploads.RetryUpload.as_view(), name="retry"),
]

urlpatterns = [
    path("v1/", include(version_1_patterns)),
    path("schema/", in_turn(SchemaWithExamples.as_view()), name="schema"),
    path("docs/", index.docs, name="docs"),
]
