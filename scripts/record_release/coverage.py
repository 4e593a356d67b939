"""Refuses a recording that leaves out a table, a kind of job or a route of its release."""

import re
from fnmatch import fnmatchcase

from scripts.record_release.site import SiteError

_TABLES_THAT_MAY_BE_EMPTY = (
    # The site uses neither Django's groups nor its permissions.
    "auth_group*",
    "auth_user_groups",
    "auth_user_user_permissions",
    # These tables count failed logins, and belong to the package that limits them.
    "axes_*",
    # A worker removes its row when it stops.
    "leaderboard_worker",
)
# A job of this kind waits only after a command was killed, and no route tells how it ended.
_JOBS_THAT_NEED_NOT_WAIT = ("calibrate_tasks",)
_ROUTES_THAT_NEED_NO_ANSWER = (
    # Django makes the pages below its admin's front page.
    "/admin/?*",
    # These two take only a POST.
    "/logout/",
    "/drafts/{}/link/",
    # An invitation expires after a week, so its answer would not last.
    "/invitations/{}/{}/",
    # This redirects to a file whose name changes with its content.
    "/favicon.ico",
)


def check_coverage(*, surface, answers, empty_tables, waiting_jobs):
    """Names everything that is left out at once, because each attempt at a recording takes minutes."""
    problems = []
    for table in empty_tables:
        if not _is_among(table, _TABLES_THAT_MAY_BE_EMPTY):
            problems.append(f"The table {table} is empty. Give it a row in filling.py.")
    for kind in surface["kinds of job"]:
        if kind not in waiting_jobs and kind not in _JOBS_THAT_NEED_NOT_WAIT:
            problems.append(f"No job of the kind {kind} is left waiting. Queue one in waiting_jobs.py.")
    for question, answer in answers.items():
        if answer["status"] >= 500:
            problems.append(f"{question} gave {answer['status']}.")
    answered_routes = _answered_routes(surface["routes"], answers)
    for route in _readable_routes(surface):
        if route not in answered_routes:
            problems.append(f"No question got an answer from {route}. Add one to questions.py.")
    if problems:
        raise SiteError("\n".join(["The recording is incomplete, so it was not written.", *problems]))


def _readable_routes(surface):
    for route in surface["routes"]:
        methods = [method for method in ("GET", "POST", "PATCH", "DELETE") if f"{method} {route}" in surface]
        # The API's schema lists no pages, so a route that it does not know counts as readable.
        only_writes = bool(methods) and "GET" not in methods
        if not only_writes and not _is_among(route, _ROUTES_THAT_NEED_NO_ANSWER):
            yield route


def _answered_routes(routes, answers):
    pattern_by_route = {route: re.compile(re.escape(route).replace(r"\{\}", "[^/]+")) for route in routes}
    answered_routes = set()
    for question, answer in answers.items():
        if answer["status"] != 200:
            continue
        path = question.partition(" ")[2].partition("?")[0]
        matches = [route for route, pattern in pattern_by_route.items() if pattern.fullmatch(path)]
        # The path /upload/headline/ also fits /upload/{}/, but it is an answer only from its own route.
        answered_routes.add(min(matches, key=lambda route: route.count("{}"), default=None))
    return answered_routes


def _is_among(name, patterns):
    return any(fnmatchcase(name, pattern) for pattern in patterns)
