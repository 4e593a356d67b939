"""Finds what an admin can review: the published revision of a run, or the draft of an upload."""

from dataclasses import dataclass

from django.db.models import Q, QuerySet
from django.urls import reverse

from leaderboard.core.evidence import Evidence
from leaderboard.models import Board, PublicationRequest, Revision, Run, UploadPart
from leaderboard.models.boards import OFFICIAL
from leaderboard.queries.lookups import NotFoundError


@dataclass(frozen=True, kw_only=True)
class ReviewCandidate:
    """A revision under review. It has a `run` if it is published, and otherwise it is a draft."""

    revision: Revision
    run: Run | None
    # Links to the candidate's results are built from `run_id`. A draft has an id such as `draft:12`.
    run_id: str
    # The candidate's scores are compared with those of the runs on `board`. `board` is None for a draft that
    # names an unknown board, for a simulated draft on a real board, and for a real draft on a simulated one.
    board: Board | None
    name: str
    # This is the address of the run's page, or of the draft's preview.
    page_url: str

    @classmethod
    def of_run(cls, run: Run) -> "ReviewCandidate":
        return cls(
            revision=run.revision,
            run=run,
            run_id=run.id,
            board=run.board,
            name=str(run.configuration),
            page_url=run.get_absolute_url(),
        )

    @property
    def review_url(self) -> str:
        return reverse("staff:findings", args=[self.revision.pk])

    @property
    def simulated(self) -> bool:
        return self.revision.origin == Revision.Origin.SIMULATION


def all_review_candidates() -> list[ReviewCandidate]:
    """Returns every draft and run that has task scores, apart from withdrawn runs.

    A team's draft is among them only while the team asks for its publication, because until then an admin has
    nothing to decide.
    """
    runs = Run.objects.filter(withdrawn=False).exclude(revision__evidence=Evidence.HEADLINE)
    parts = UploadPart.objects.filter(
        Q(upload__team=None) | Q(request__in=PublicationRequest.objects.waiting())
    )
    drafts = _drafts(parts.exclude(draft__evidence=Evidence.HEADLINE))
    return drafts + [ReviewCandidate.of_run(run) for run in runs.with_related_rows()]


def find_review_candidate(revision_id: int) -> ReviewCandidate:
    """Returns what to review for a revision's id.

    For a draft, that is the draft. For any revision of a run, even an old one, it is the run's published one.
    """
    run = Run.objects.filter(revisions=revision_id).with_related_rows().first()
    if run:
        return ReviewCandidate.of_run(run)
    drafts = _drafts(UploadPart.objects.filter(draft=revision_id))
    if not drafts:
        raise NotFoundError("There is no such run or draft. It may have been deleted.")
    return drafts[0]


def _drafts(parts: QuerySet[UploadPart]) -> list[ReviewCandidate]:
    board_by_slug = Board.objects.in_bulk()
    drafts = []
    for part in parts.exclude(draft=None).select_related("draft", "upload"):
        assert part.draft is not None
        options = part.import_options
        manifest = options.applied_to(part.draft.manifest)
        board = board_by_slug.get(options.board or OFFICIAL)
        # A draft's scores are compared with its board's only if both are real or both are simulated.
        is_comparable = board is not None and board.simulated == bool(manifest.simulated)
        drafts.append(
            ReviewCandidate(
                revision=part.draft,
                run=None,
                run_id=part.run_id_as_draft,
                board=board if is_comparable else None,
                name=manifest.model or part.upload.name,
                page_url=f"{part.upload.get_absolute_url()}?part={part.pk}",
            )
        )
    return drafts
