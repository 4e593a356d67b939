"""Defines the template tags of the review pages, and the number of items to review in the staff menu."""

from django import template
from django.urls import reverse

from leaderboard.conduct.findings import Rule
from leaderboard.models import PublicationRequest
from leaderboard.queries.links import solution_query
from leaderboard.queries.review.candidates import ReviewCandidate, all_review_candidates
from leaderboard.queries.review.findings import ReviewItem, task_reviews

register = template.Library()


@register.simple_tag
def review_count() -> int:
    """Counts the tasks whose findings wait for a verdict, plus the teams' waiting requests to publish."""
    open_reviews = [review for review in task_reviews(all_review_candidates()) if review.open_items]
    return len(open_reviews) + PublicationRequest.objects.waiting().count()


@register.simple_tag
def cited_url(item: ReviewItem, candidate: ReviewCandidate) -> str:
    """Returns the address of the result, the step or the line that a finding cites."""
    finding = item.finding
    arguments = [candidate.run_id, item.task_id]
    if finding.rule is Rule.HIGH_SCORE:
        return reverse("result", args=arguments)
    if finding.step is not None:
        return reverse("trajectory", args=arguments, query={"step": finding.step})
    line_anchor = f"L{finding.line}" if finding.line else None
    query = solution_query(finding.path, finding.line)
    return reverse("solution", args=arguments, query=query, fragment=line_anchor)
