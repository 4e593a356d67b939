from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from leaderboard.queries.analysis.rollouts import rollouts
from leaderboard.queries.configurations import configuration_summary
from leaderboard.queries.listings import RunResultListing
from leaderboard.queries.lookups import find_configuration, find_run
from leaderboard.queries.results import Outcome, run_results
from leaderboard.queries.runs import run_summary
from leaderboard.web import choices
from leaderboard.web.histogram import histogram
from leaderboard.web.pages import public_page
from leaderboard.web.sharing import share_snippets


@public_page
def run(request: HttpRequest, run_id: str) -> HttpResponse:
    run, board = find_run(request.user, run_id, request.GET.get("board"))
    listing, results = RunResultListing.of(request.GET), run_results(run, board)
    scores = [result.score for result in results if result.score is not None]
    context = {
        "run": run,
        "board": board,
        "summary": (summary := run_summary(run, board)),
        "rank_note": "partial: under 90% of tasks" if summary.partial else f"on {board.name}",
        "share_snippets": share_snippets(request, summary),
        "listing": listing,
        "results": listing.apply(sorted(results, key=lambda row: 1 if row.score is None else -row.score)),
        "histogram": histogram(scores),
        "has_languages": any(result.language for result in results),
        "revisions": list(run.revisions.all()),
        "outcomes": {outcome: outcome.label for outcome in Outcome},
        "flag_codes": {flag.code: flag.label for result in results for flag in result.flags},
        "languages": choices.language_labels(result.task for result in results),
        "difficulties": choices.difficulty_labels(result.task for result in results),
    }
    return render(request, "run.html", context)


@public_page
def configuration(request: HttpRequest, slug: str) -> HttpResponse:
    configuration, board = find_configuration(request.user, slug, request.GET.get("board"))
    elsewhere = configuration.runs.visible_to(request.user).exclude(board=board).select_related("board")
    context = {
        "configuration": configuration,
        "board": board,
        "summary": (summary := configuration_summary(configuration, board)),
        "rollouts": rollouts(configuration, board),
        "rank_note": f"on {board.name}",
        "task_count": board.tasks.count(),
        "elsewhere": elsewhere.exclude(pk__in=summary.runs),
    }
    return render(request, "configuration.html", context)
