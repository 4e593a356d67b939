"""Chooses what to ask a filled site. answers.py describes the form of a question."""

import re

from scripts.record_release.inputs import HIDDEN_TASK, OWN_TASKS, TASKS
from scripts.record_release.site import SiteError

_SIMULATED = "simulated-sample-0-1"
_ANALYSES = ("uncertainty", "distribution", "heatmap", "breakdowns", "health", "lenses")
_RUNS = ("revised", "rollout", "partial", "table", "synced", "typed-in", "evaluated", "claimed", _SIMULATED)
# Each is a run and a task, whose result is asked for in full.
_RESULTS = (
    *(("revised", task) for task in TASKS),
    ("rollout", TASKS[0]),
    ("table", TASKS[0]),
    ("synced", TASKS[3]),
    ("evaluated", OWN_TASKS[1]),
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
)
_PUBLIC_PAGES = (
    "/",
    "/about/",
    "/api/docs/",
    "/boards/sample/",
    "/boards/official/lenses/weighted/",
    *(f"/boards/official/{analysis}/" for analysis in _ANALYSES),
    "/compare/?a=revised&b=rollout",
    "/configurations/revised/",
    "/healthz",
    "/history/",
    "/runs/claimed/verification/",
    "/runs/revised/",
    "/runs/revised/badge.svg",
    f"/runs/revised/tasks/{TASKS[3]}/",
    f"/runs/revised/tasks/{TASKS[3]}/test/?name=main/tests.test_cli.test_case_00",
    f"/runs/revised/tasks/{TASKS[3]}/trajectory/",
    "/runs/withdrawn/",
    "/tasks/",
    f"/tasks/{TASKS[1]}/",
    f"/tasks/{TASKS[1]}/test/?name=main/tests.test_cli.test_case_00",
)
_STAFF_PAGES = ("/admin/", "/evaluations/", "/upload/", "/manage/runs/revised/", "/manage/strikes/")


def choose_questions(api):
    questions = [f"public /api/v1/{route}" for route in _public_routes()]
    questions += [f"token /api/v1/{route}" for route in _staff_routes(api)]
    questions += [f"public {address}" for address in _exports()]
    questions += [f"public {address}" for address in _PUBLIC_PAGES]
    questions += [f"admin {address}" for address in _STAFF_PAGES]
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
    for part in ("", "results/", "tests/", "health/"):
        yield f"tasks/{TASKS[1]}/{part}"
        yield f"tasks/{OWN_TASKS[1]}/{part}?board=own"
    yield f"runs/revised/results/{TASKS[0]}/trajectory/"
    yield "runs/claimed/verification/"
    yield "configurations/revised/"
    yield "configurations/revised/rollouts/"
    yield "compare/?a=revised&b=rollout"
    yield f"compare/{TASKS[2]}/?a=revised&b=rollout"


def _staff_routes(api):
    yield from _RESTRICTED
    for upload in api.get_json("/api/v1/uploads/")["results"]:
        yield f"uploads/{upload['id']}/"
    for evaluation in api.get_json("/api/v1/evaluations/")["results"]:
        route = f"evaluations/{evaluation['id']}/"
        yield route
        for task in api.get_json(f"/api/v1/{route}")["tasks"]:
            yield f"{route}tasks/{task['task']}/"
            yield f"{route}tasks/{task['task']}/eval.json"


def _exports():
    for board in ("official", "sample", "own"):
        yield f"/boards/{board}/standings.csv"
        yield f"/boards/{board}/leaderboard.json"
    for run in _RUNS:
        yield f"/runs/{run}/export.zip"


def check_coverage(surface, answers):
    """Refuses a recording in which a readable route of the API never answered."""
    answered = set()
    for question, answer in answers.items():
        if answer["status"] >= 500:
            raise SiteError(f"{question} gave {answer['status']}.")
        if answer["status"] == 200:
            address = question.partition(" ")[2]
            answered.add("GET " + address.partition("?")[0])
    for part in surface:
        pattern = re.compile(re.escape(part).replace(r"\{\}", "[^/]+"))
        if part.startswith("GET ") and not any(map(pattern.fullmatch, answered)):
            raise SiteError(f"No question got an answer from {part}. Add one to questions.py.")
