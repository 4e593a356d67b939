"""Serves a run's conduct findings to staff."""

from typing import Any, NamedTuple

from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from leaderboard.api import fields
from leaderboard.api.paging import Pagination
from leaderboard.api.staff import StaffView, operation
from leaderboard.conduct.findings import ConductFinding, Rule
from leaderboard.models import ConductVerdict
from leaderboard.queries.lookups import find_run
from leaderboard.queries.review.candidates import find_review_candidate
from leaderboard.queries.review.file_checks import file_check_report
from leaderboard.queries.review.findings import ReviewItem, TaskReview, task_reviews


class _FindingRow(NamedTuple):
    """One finding, with an admin's verdict on it if there is one."""

    task: str
    finding: ConductFinding
    verdict: str | None
    reason: str

    @classmethod
    def of(cls, item: ReviewItem, review: TaskReview) -> "_FindingRow":
        if item.verdict:
            verdict: str | None = item.verdict.kind
            reason = item.verdict.reason
        else:
            # A disqualification settles all of its task's findings.
            reason = review.disqualification_reason
            verdict = ConductVerdict.Kind.DISQUALIFIED if reason else None
        return cls(task=review.task_id, finding=item.finding, verdict=verdict, reason=reason)


class FindingSerializer(serializers.Serializer[Any]):
    task = serializers.CharField()
    rule = fields.one_of(Rule, source="finding.rule")
    step = fields.nullable_integer("finding.step", "The step, if the finding is in a trajectory.")
    path = fields.Text(source="finding.path", help_text="The file, if the finding is in a solution.")
    line = fields.nullable_integer("finding.line")
    excerpt = serializers.CharField(source="finding.excerpt")
    verdict = fields.one_of(ConductVerdict.Kind.values, allow_null=True)
    reason = fields.Text(help_text="The admin's reason for the verdict.")


class _FindingsPagination(Pagination):
    """Describes in the schema the key `checking`, which ListFindings adds to each page."""

    def get_paginated_response_schema(self, schema: Any) -> dict[str, Any]:
        page_schema = super().get_paginated_response_schema(schema)
        page_schema["properties"]["checking"] = {"type": "boolean"}
        page_schema["required"].append("checking")
        return page_schema


class ListFindings(StaffView):
    pagination_class = _FindingsPagination

    @operation("ListFindings", "A run's conduct findings", FindingSerializer(many=True))
    def get(self, request: Request, run_id: str) -> Response:
        """A finding is a rule's suspicion, and changes no score.

        `checking` is true while the run's files are still being analysed, so more findings may appear.
        """
        run, _board = find_run(request.user, run_id)
        is_being_checked = file_check_report(run.revision).is_being_checked
        reviews = sorted(
            task_reviews([find_review_candidate(run.revision_id)]), key=lambda review: review.task_id
        )
        rows = [_FindingRow.of(item, review) for review in reviews for item in review.items]
        page_rows = self.paginate_queryset(rows)
        response = self.get_paginated_response(FindingSerializer(page_rows, many=True).data)
        response.data["checking"] = is_being_checked
        return response
