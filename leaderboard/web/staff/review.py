"""Serves the review queue, and the page on which an admin gives verdicts on one run's findings.

A finding is a suspicion that an agent broke the benchmark's rules on a task. A verdict dismisses it, or
disqualifies the run on that task. A "candidate" is the published run or the draft that is under review.
"""

from typing import Any

from django.contrib import messages
from django.contrib.auth.models import User
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from leaderboard.actions import verdicts
from leaderboard.actions.transactions import write_transaction
from leaderboard.core.errors import LeaderboardError
from leaderboard.models.consistent_reads import consistent_read
from leaderboard.queries.review.candidates import (
    ReviewCandidate,
    all_review_candidates,
    find_review_candidate,
)
from leaderboard.queries.review.file_checks import file_check_report
from leaderboard.queries.review.findings import task_reviews
from leaderboard.web.pages import requested_page
from leaderboard.web.staff.access import staff_page
from leaderboard.web.staff.form_tokens import Subject, is_fresh_post, record_subject
from leaderboard.web.staff.requests import queued_requests

# Each task has a form and may have dozens of findings, so a page holds only this many tasks.
_TASKS_PER_PAGE = 20


@staff_page
@consistent_read()
def queue_page(request: HttpRequest) -> HttpResponse:
    """Lists what waits for an admin. With `?show=settled`, it lists the tasks that need nothing more."""
    reviews = task_reviews(all_review_candidates())
    open_reviews = [review for review in reviews if review.open_items]
    settled_reviews = [review for review in reviews if not review.open_items]
    shows_settled = request.GET.get("show") == "settled"
    context = {
        "queued_requests": queued_requests(open_reviews),
        "open_count": len(open_reviews),
        "settled_count": len(settled_reviews),
        "shows_settled": shows_settled,
        "page": requested_page(request, settled_reviews if shows_settled else open_reviews),
    }
    return render(request, "staff/review/queue.html", context)


@staff_page
def findings_page(request: HttpRequest, revision_id: int) -> HttpResponse:
    """Shows the findings of a run or a draft. Verdicts are posted here, also from an upload's preview."""
    if request.method == "POST":
        response = _take_verdict(request, revision_id)
        if response:
            return response
    # A POST gets here only if it was refused. It gets the page, because a redirect would lose what was typed.
    with consistent_read():
        context = findings_context(request, find_review_candidate(revision_id))
        context["form_url"] = request.get_full_path()
        context["posted_keys"] = request.POST.getlist("finding")
        return render(request, "staff/review/findings.html", context)


def findings_context(request: HttpRequest, candidate: ReviewCandidate) -> dict[str, Any]:
    """Returns what `staff/review/conduct.html` needs. `?task=` narrows it to one task."""
    record_subject(request, _subject(candidate))
    reviews = task_reviews([candidate])
    chosen_reviews = [review for review in reviews if review.task_id == request.GET.get("task")]
    return {
        "candidate": candidate,
        "form_url": candidate.review_url,
        "file_checks": file_check_report(candidate.revision),
        "task_count_with_findings": len(reviews),
        "open_task_count": len([review for review in reviews if review.open_items]),
        "shows_one_of_several": bool(chosen_reviews) and len(reviews) > 1,
        "reviews": Paginator(chosen_reviews or reviews, _TASKS_PER_PAGE).get_page(request.GET.get("page")),
    }


def _subject(candidate: ReviewCandidate) -> Subject:
    """Returns the values that must not change between showing a verdict's form and posting it.

    They are the revision's id and whether it is published. A verdict on a published run changes a public
    score at once, so a form that was opened on a draft is stale after publishing. The findings are left out,
    so that one admin's verdict does not make stale the form of another admin, who reviews a different task.
    """
    return {"reviewed": (candidate.revision.pk, candidate.run is not None)}


@write_transaction()
def _take_verdict(request: HttpRequest, revision_id: int) -> HttpResponse | None:
    """Carries out the posted form and returns a redirect, or tells the admin why not and returns None."""
    candidate = find_review_candidate(revision_id)
    if not is_fresh_post(request, _subject(candidate)):
        return None
    try:
        messages.success(request, _carry_out(request, candidate))
    except LeaderboardError as error:
        for problem in error.problems:
            messages.error(request, problem.page_text)
        return None
    is_from_preview = "from_preview" in request.POST
    return redirect(candidate.page_url if is_from_preview else request.get_full_path())


def _carry_out(request: HttpRequest, candidate: ReviewCandidate) -> str:
    """Does what the form's `action` names, and returns a message for the admin."""
    assert isinstance(request.user, User)
    review_by_task = {review.task_id: review for review in task_reviews([candidate])}
    review = review_by_task.get(request.POST.get("task", ""))
    if review is None:
        raise verdicts.StaleReviewError
    finding_keys = request.POST.getlist("finding")
    reason = request.POST.get("reason", "")
    match request.POST.get("action"):
        case "dismiss":
            verdicts.dismiss(review, finding_keys, reason, request.user)
            return f"Dismissed. The score on {review.task_id} stands."
        case "disqualify":
            verdicts.disqualify(review, finding_keys, reason, request.user)
            if candidate.run:
                return f"The run now scores 0 on {review.task_id}."
            return f"The run will score 0 on {review.task_id} when it is published."
        case "undo":
            verdicts.undo(review, request.POST.get("verdict", ""), reason)
            return f"The verdict on {review.task_id} is undone."
    raise LeaderboardError("There is no such verdict.")
