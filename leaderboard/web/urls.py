"""Lists the routes of the public pages."""

from django.templatetags.static import static
from django.urls import path
from django.views.generic import RedirectView

from leaderboard.web import (
    behaviour,
    boards,
    exports,
    feed,
    results,
    runs,
    share_links,
    sharing,
    site,
    snapshots,
    solutions,
    tasks,
    trajectories,
)
from leaderboard.web.analysis import boards as analysis
from leaderboard.web.analysis.compare import compare_page
from leaderboard.web.analysis.selection import selection_page

urlpatterns = [
    path("", boards.board_page, name="home"),
    path("boards/<str:slug>/", boards.board_page, name="board"),
    path("boards/<str:slug>/standings.csv", exports.board_csv, name="board-csv"),
    path("boards/<str:slug>/standings.md", exports.board_markdown, name="board-markdown"),
    path("boards/<str:slug>/standings.tex", exports.board_latex, name="board-latex"),
    path("boards/<str:slug>/results.csv", exports.board_results_csv, name="board-results-csv"),
    path("boards/<str:slug>/selection.md", exports.selection_markdown, name="selection-markdown"),
    path("boards/<str:slug>/selection.tex", exports.selection_latex, name="selection-latex"),
    path("boards/<str:slug>/leaderboard.json", exports.board_json, name="board-json"),
    path("boards/<str:slug>/selection/", selection_page, name="selection"),
    path("boards/<str:slug>/distribution/", analysis.distribution_page, name="distribution"),
    path("boards/<str:slug>/heatmap/", analysis.heatmap_page, name="heatmap"),
    path("boards/<str:slug>/breakdowns/", analysis.breakdowns_page, name="breakdowns"),
    path("boards/<str:slug>/uncertainty/", analysis.uncertainty_page, name="uncertainty"),
    path("boards/<str:slug>/behaviour/", behaviour.board_behaviour_page, name="behaviour"),
    path("boards/<str:slug>/health/", analysis.health_page, name="health"),
    path("boards/<str:slug>/lenses/", analysis.lenses_page, name="lenses"),
    path("boards/<str:slug>/lenses/<str:lens>/", analysis.lenses_page, name="lens"),
    path("compare/", compare_page, name="compare"),
    path("drafts/<int:part_id>/link/", share_links.change_share_link, name="share-link"),
    path("configurations/<str:slug>/", runs.configuration_page, name="configuration"),
    path("runs/<str:run_id>/", runs.run_page, name="run"),
    path("runs/<str:run_id>/behaviour/", behaviour.behaviour_page, name="run-behaviour"),
    path("runs/<str:run_id>/behaviour/<str:signal>/", behaviour.signal_page, name="run-signal"),
    path("runs/<str:run_id>/commands/", behaviour.commands_page, name="run-commands"),
    path("runs/<str:run_id>/export.zip", exports.run_zip, name="run-zip"),
    path("runs/<str:run_id>/tests.csv.gz", exports.run_tests_csv, name="run-tests-csv"),
    path("runs/<str:run_id>/tasks/<str:task_id>/", results.result_page, name="result"),
    path("runs/<str:run_id>/tasks/<str:task_id>/test/", results.outcome_page, name="outcome"),
    path(
        "runs/<str:run_id>/tasks/<str:task_id>/trajectory/", trajectories.trajectory_page, name="trajectory"
    ),
    path("runs/<str:run_id>/tasks/<str:task_id>/solution/", solutions.solution_page, name="solution"),
    path("runs/<str:run_id>/badge.svg", sharing.badge, name="badge"),
    path("tasks/", tasks.task_list_page, name="tasks"),
    path("tasks/<str:task_id>/", tasks.task_page, name="task"),
    path("tasks/<str:task_id>/test/", tasks.task_test_page, name="task-test"),
    path("snapshots/", snapshots.snapshot_list_page, name="snapshots"),
    path("snapshots/<str:name>/", snapshots.snapshot_page, name="snapshot"),
    path("snapshots/<str:name>/snapshot.<str:extension>", snapshots.snapshot_file, name="snapshot-file"),
    path("history/", site.history_page, name="history"),
    path("history/<int:event_id>/tests/", site.history_tests_page, name="history-tests"),
    path("feed.atom", feed.atom_feed, name="feed"),
    path("about/", site.about_page, name="about"),
    path("healthz", site.healthz, name="healthz"),
    # Browsers ask for this path when a page has no <link rel="icon">, as with JSON and Django's admin.
    path("favicon.ico", RedirectView.as_view(url=static("icon.svg")), name="favicon"),
]
