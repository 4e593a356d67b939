"""Lists the routes of the staff pages."""

from django.urls import path

from leaderboard.web.staff import jobs, review, runs, snapshots, strikes, teams, uploads

app_name = "staff"

urlpatterns = [
    path("upload/", uploads.upload_list, name="uploads"),
    path("upload/headline/", uploads.headline_form_page, name="headline"),
    path("upload/<int:upload_id>/", uploads.upload_page, name="upload"),
    path("manage/sync/", jobs.sync_page, name="sync"),
    path("manage/jobs/<int:job_id>/", jobs.job_progress, name="progress"),
    path("manage/status/", jobs.status_page, name="status"),
    path("manage/review/", review.queue_page, name="review"),
    path("manage/review/<int:revision_id>/", review.findings_page, name="findings"),
    path("manage/strikes/", strikes.strikes_page, name="strikes"),
    path("manage/teams/", teams.teams_page, name="teams"),
    path("manage/snapshots/", snapshots.freeze_page, name="snapshots"),
    path("manage/runs/<str:run_id>/", runs.corrections_page, name="run"),
    path("manage/revisions/<int:revision_id>/files/", runs.revision_files, name="files"),
]
