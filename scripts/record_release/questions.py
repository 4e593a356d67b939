"""Chooses what to ask a filled site. answers.py describes the form of a question."""

from uuid import UUID

from scripts.record_release import database
from scripts.record_release.inputs import HIDDEN_TASK, OWN_TASKS, TASKS

_SIMULATED = "simulated-sample-0-1"
_ANALYSES = ("uncertainty", "distribution", "heatmap", "breakdowns", "health", "lenses", "behaviour")
_RUNS = (
    "revised",
    "rollout",
    "partial",
    "table",
    "synced",
    "typed-in",
    "evaluated",
    "claimed",
    "renamed",
    "reviewed",
    "team-published",
    _SIMULATED,
)
_SNAPSHOTS = ("earlier", "later", "simulated")
_FAILED_TEST = "main/tests.test_cli.test_case_00"
# Each is a run and a task, whose result is asked for in full.
_RESULTS = (
    *(("revised", task) for task in TASKS),
    ("rollout", TASKS[0]),
    ("table", TASKS[0]),
    ("synced", TASKS[3]),
    *(("evaluated", task) for task in OWN_TASKS),
    ("claimed", OWN_TASKS[1]),
    (_SIMULATED, TASKS[0]),
)
_FILTERED = (
    "boards/official/standings/?provider=Example&ordering=-cost_per_task",
    "boards/official/standings/?strikes=official&agent=loop&open_weights=true",
    "boards/official/standings/?evidence=tests,task_scores",
    "boards/official/standings/?configuration=revised",
    "boards/official/standings/?ordering=nothing",
    "boards/sample/distribution/?threshold=0.5",
    "runs/?search=invented&page_size=2&page=2",
    "runs/revised/?board=rust",
    "runs/revised/results/?language=rs&difficulty=easy",
    "runs/revised/results/?outcome=resolved",
    "runs/rollout/results/?flag=disqualified",
    f"runs/revised/results/{TASKS[3]}/tests/?status=failure&counted=true&branch=main",
    f"tasks/{TASKS[1]}/tests/?reason=gold_fail",
    "tasks/?language=rs",
    "boards/official/selection/?language=rs",
    f"boards/official/selection/?tasks={TASKS[0]},{TASKS[1]}&max_cost=3",
    "runs/revised/commands/?q=executable&action=probing",
    f"runs/revised/results/{TASKS[0]}/solution/?path=main.py",
    f"runs/revised/results/{TASKS[0]}/solution/?q=print",
    f"runs/revised/results/{TASKS[0]}/trajectory/?step=2",
    f"runs/revised/results/{TASKS[3]}/test/?name={_FAILED_TEST}",
    "snapshots/later/?since=earlier",
    "snapshots/earlier/?until=today",
)
# The public may not see these, so both the refusal and the answer to staff are recorded.
_RESTRICTED = (
    "runs/withdrawn/",
    "runs/withdrawn/results/",
    "runs/deleted/",
    "runs/revised/fetch/",
    "boards/",
    "boards/hidden/",
    "boards/hard/",
    f"tasks/{HIDDEN_TASK}/?board=hidden",
    "history/",
    "uploads/",
    "evaluations/",
    "requests/",
    "runs/removed/",
    "runs/reviewed/findings/",
    f"runs/rollout/results/{TASKS[1]}/solution/",
    f"runs/claimed/results/{OWN_TASKS[1]}/challenges/",
)
_PUBLIC_PAGES = (
    "/",
    "/about/",
    "/api/docs/",
    "/api/schema/",
    "/boards/sample/",
    "/boards/official/selection/?language=rs",
    "/boards/official/lenses/weighted/",
    *(f"/boards/official/{analysis}/" for analysis in _ANALYSES),
    "/compare/?a=revised&b=rollout",
    "/configurations/revised/",
    "/feed.atom",
    "/healthz",
    "/history/",
    "/login/",
    f"/runs/claimed/tasks/{OWN_TASKS[1]}/",
    f"/runs/evaluated/tasks/{OWN_TASKS[0]}/replay/",
    "/runs/first-name/",
    "/runs/claimed/verification/",
    "/runs/revised/",
    "/runs/revised/badge.svg",
    "/runs/revised/behaviour/",
    "/runs/revised/behaviour/probes/",
    "/runs/revised/commands/",
    f"/runs/revised/tasks/{TASKS[3]}/solution/",
    f"/runs/revised/tasks/{TASKS[3]}/",
    f"/runs/revised/tasks/{TASKS[3]}/test/?name={_FAILED_TEST}",
    f"/runs/revised/tasks/{TASKS[3]}/trajectory/",
    "/runs/withdrawn/",
    "/snapshots/",
    *(f"/snapshots/{name}/" for name in _SNAPSHOTS),
    "/tasks/",
    f"/tasks/{TASKS[1]}/",
    f"/tasks/{TASKS[1]}/test/?name={_FAILED_TEST}",
)
_STAFF_PAGES = (
    "/admin/",
    "/evaluations/",
    "/manage/review/",
    "/manage/review/?show=settled",
    f"/manage/runs/claimed/tasks/{OWN_TASKS[1]}/challenges/",
    "/manage/runs/claimed/verify/",
    "/manage/runs/revised/",
    "/manage/snapshots/",
    "/manage/status/",
    "/manage/strikes/",
    "/manage/sync/",
    "/manage/teams/",
    "/upload/",
    "/upload/headline/",
)
_MEMBER_PAGES = ("/account/", "/account/password/", "/upload/")


def choose_questions(site, api):
    questions = [f"public /api/v1/{route}" for route in _public_routes()]
    for visitor in ("public", "team", "token"):
        questions += [f"{visitor} /api/v1/{route}" for route in _RESTRICTED]
    questions += [f"public {address}" for address in _exports()]
    questions += [f"public {address}" for address in _PUBLIC_PAGES]
    questions += [f"admin {address}" for address in _STAFF_PAGES]
    questions += [f"member {address}" for address in _MEMBER_PAGES]
    questions += _about_uploads(api)
    questions += _about_shared_draft(site.home)
    questions += _about_evaluations(api)
    questions += _about_other_numbered_things(site.home)
    return questions


def _public_routes():
    yield ""
    yield from _FILTERED
    yield from _RESTRICTED
    for board in ("official", "sample", "own", "rust", "easy"):
        yield f"boards/{board}/"
        yield f"boards/{board}/standings/"
    for board in ("official", "sample", "own"):
        for listing in ("runs", "configurations", "tasks"):
            yield f"{listing}/?board={board}"
        for analysis in _ANALYSES:
            yield f"boards/{board}/{analysis}/"
    for lens in ("weighted", "listed", "ever-passed"):
        yield f"boards/official/lenses/{lens}/"
    for run in _RUNS:
        yield f"runs/{run}/"
        yield f"runs/{run}/results/"
    for run, task in _RESULTS:
        yield f"runs/{run}/results/{task}/"
        yield f"runs/{run}/results/{task}/tests/"
        yield f"runs/{run}/results/{task}/failures/"
        yield f"runs/{run}/results/{task}/replay/"
    for run in ("revised", "evaluated", "unanalysed", _SIMULATED):
        yield f"runs/{run}/behaviour/"
    yield "runs/revised/behaviour/probes/"
    yield "runs/revised/commands/"
    yield f"runs/revised/results/{TASKS[0]}/solution/"
    # This is the former id of the run `renamed`.
    yield "runs/first-name/results/"
    yield "snapshots/"
    for name in _SNAPSHOTS:
        yield f"snapshots/{name}/"
    for part in ("", "results/", "tests/", "health/"):
        yield f"tasks/{TASKS[1]}/{part}"
        yield f"tasks/{OWN_TASKS[1]}/{part}?board=own"
    yield f"runs/revised/results/{TASKS[0]}/trajectory/"
    yield "runs/claimed/verification/"
    yield "configurations/revised/"
    yield "configurations/revised/rollouts/"
    yield "compare/?a=revised&b=rollout"
    yield f"compare/{TASKS[2]}/?a=revised&b=rollout"


def _exports():
    for board in ("official", "sample", "own"):
        for name in ("standings.csv", "leaderboard.json", "results.csv"):
            yield f"/boards/{board}/{name}"
    for extension in ("md", "tex"):
        yield f"/boards/official/standings.{extension}"
        yield f"/boards/official/selection.{extension}?language=rs"
    for extension in ("json", "csv", "md", "tex", "bib"):
        yield f"/snapshots/earlier/snapshot.{extension}"
    for run in _RUNS:
        yield f"/runs/{run}/export.zip"
    yield "/runs/rollout/tests.csv.gz"


def _about_uploads(api):
    """The team is asked about every upload, so that its refusals are recorded too."""
    for summary in api.get_json("/api/v1/uploads/")["results"]:
        address = f"/api/v1/uploads/{summary['id']}/"
        yield f"token {address}"
        yield f"team {address}"
        yield f"admin /upload/{summary['id']}/"
        yield f"member /upload/{summary['id']}/"
        for draft_id in api.get_json(address)["drafts"]:
            yield f"team /api/v1/drafts/{draft_id.removeprefix('draft:')}/"
            for visitor in ("public", "team", "token"):
                yield f"{visitor} /api/v1/runs/{draft_id}/"


def _about_shared_draft(home):
    [number] = database.values(home, "SELECT part_id FROM leaderboard_sharelink")
    [secret] = database.values(home, "SELECT secret FROM leaderboard_sharelink")
    yield f"team /api/v1/drafts/{number}/link/"
    yield f"team /api/v1/boards/official/standings/?draft=draft:{number}"
    yield f"member /runs/draft:{number}/"
    yield f"public /runs/link:{secret}/"
    for part in ("", "results/", "behaviour/", f"results/{TASKS[0]}/solution/"):
        yield f"public /api/v1/runs/link:{secret}/{part}"


def _about_evaluations(api):
    for summary in api.get_json("/api/v1/evaluations/")["results"]:
        page = f"/evaluations/{summary['id']}/"
        yield f"token /api/v1{page}"
        yield f"team /api/v1{page}"
        for part in ("", "live/", "results.zip"):
            yield f"admin {page}{part}"
        for task in api.get_json(f"/api/v1{page}")["tasks"]:
            yield f"token /api/v1{page}tasks/{task['task']}/"
            yield f"token /api/v1{page}tasks/{task['task']}/eval.json"
            yield f"admin {page}tasks/{task['task']}/eval.json"


def _about_other_numbered_things(home):
    for challenge_id in database.values(home, "SELECT id FROM scoring_challenge"):
        for visitor in ("public", "team", "token"):
            yield f"{visitor} /api/v1/challenges/{challenge_id}/"
        yield f"admin /manage/challenges/{challenge_id}/"
    for feedback_id in database.values(home, "SELECT id FROM scoring_feedback ORDER BY created"):
        for visitor in ("public", "team", "token"):
            yield f"{visitor} /api/v1/feedback/{UUID(feedback_id)}/"
    for event_id in database.values(home, "SELECT DISTINCT event_id FROM leaderboard_strikedetail"):
        yield f"public /api/v1/history/{event_id}/tests/"
        yield f"public /history/{event_id}/tests/"
    revision_id = database.revision_of(home, "reviewed")
    yield f"admin /manage/review/{revision_id}/"
    yield f"admin /manage/revisions/{revision_id}/files/"
    [job_id] = database.values(home, "SELECT max(id) FROM leaderboard_job")
    yield f"admin /manage/jobs/{job_id}/"
