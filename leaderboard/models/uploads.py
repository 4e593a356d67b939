"""Defines the tables of uploads, and of the runs in each upload."""

from enum import StrEnum

import msgspec
from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from leaderboard.core.draft_ids import DRAFT_PREFIX, LINK_PREFIX, is_link_id
from leaderboard.core.problems import Problem
from leaderboard.formats.import_options import ImportOptions
from leaderboard.models.fields import Viewer
from leaderboard.models.jobs import Job
from leaderboard.models.revisions import Revision
from leaderboard.models.runs import Run
from leaderboard.models.teams import Team

MAX_UPLOAD_NAME_LENGTH = 255


class UploadState(StrEnum):
    QUEUED = "queued"
    # A worker is reading the file and making its drafts.
    CHECKING = "checking"
    # The drafts are made, and at least one of them is not published yet.
    READY = "ready"
    FAILED = "failed"
    PUBLISHED = "published"


_STATE_BY_JOB_STATE: dict[str, UploadState] = {
    Job.State.QUEUED: UploadState.QUEUED,
    Job.State.RUNNING: UploadState.CHECKING,
    Job.State.FAILED: UploadState.FAILED,
}


class UploadQuerySet(models.QuerySet["Upload"]):
    def visible_to(self, viewer: Viewer) -> "UploadQuerySet":
        """Staff see every upload, a submitter sees their team's, and everyone else sees none.

        This is the only rule for who may see a draft, except that its team can also give out a share link.
        """
        if viewer.is_staff:
            return self
        team = Team.objects.of(viewer)
        return self.filter(team=team) if team else self.none()

    def with_state(self) -> "UploadQuerySet":
        """Also loads each upload's user, and the job and the parts that `Upload.state` reads."""
        return self.select_related("job", "user", "team").prefetch_related("parts__request")


class Upload(models.Model):
    """One file or typed-in headline run, with the drafts that were made from it. It is never public."""

    name = models.CharField(max_length=MAX_UPLOAD_NAME_LENGTH)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    # A submitter's upload belongs to their team, and stays there if they leave. An admin's has no team.
    team = models.ForeignKey(Team, models.PROTECT, null=True, related_name="uploads")
    created = models.DateTimeField(default=timezone.now)
    # The file stays in storage under this name until a worker has read it successfully.
    stored_as = models.CharField(max_length=100, blank=True)
    # The job reads the file and makes the drafts. An upload that was typed in or made by a command has none.
    job = models.OneToOneField(Job, models.PROTECT, null=True)

    objects = UploadQuerySet.as_manager()

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("staff:upload", args=[self.pk])

    @property
    def state(self) -> UploadState:
        if self.job and self.job.state != Job.State.DONE:
            return _STATE_BY_JOB_STATE[self.job.state]
        if all(part.published for part in self.parts.all()):
            return UploadState.PUBLISHED
        return UploadState.READY

    @property
    def request_states(self) -> list[str]:
        """The distinct states, such as `waiting`, of the requests to publish this upload's drafts."""
        requested_parts = [part for part in self.parts.all() if hasattr(part, "request")]
        return sorted({part.request.state for part in requested_parts if not part.published})

    @property
    def draft_names(self) -> list[str]:
        return [part.draft_name for part in self.parts.all() if not part.published]

    @property
    def errors(self) -> list[str]:
        return self.job.errors if self.job else []

    @property
    def errors_for_team(self) -> list[str]:
        return self.job.errors_for_team if self.job else []


class WithImportOptions(models.Model):
    """A base for tables that keep the ImportOptions that an admin or a team chose for publishing results."""

    options = models.JSONField(default=dict)

    class Meta:
        abstract = True

    @property
    def import_options(self) -> ImportOptions:
        return ImportOptions.from_json(self.options)

    @import_options.setter
    def import_options(self, options: ImportOptions) -> None:
        self.options = options.to_json()


class UploadPartQuerySet(models.QuerySet["UploadPart"]):
    def for_draft_id(self, viewer: Viewer, draft_id: str) -> "UploadPartQuerySet":
        """Returns the part that a valid draft id names, if the viewer may see it.

        A share link's id (`link:<secret>`) works for anyone, and `draft:<number>` for staff and the team.
        """
        if is_link_id(draft_id):
            return self.filter(share_link__secret=draft_id.removeprefix(LINK_PREFIX))
        return self.filter(
            pk=draft_id.removeprefix(DRAFT_PREFIX), upload__in=Upload.objects.visible_to(viewer)
        )


class UploadPart(WithImportOptions):
    """One run of an upload. An upload has several only if it is a table of results."""

    upload = models.ForeignKey(Upload, models.CASCADE, related_name="parts")
    # A part has a draft until it is published, and from then on a run.
    draft = models.OneToOneField(Revision, models.SET_NULL, null=True, related_name="+")
    run = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="+")
    # `warnings` holds, as JSON, the warnings that the import gave when the part was published. Read it
    # through `warnings_at_publication`.
    warnings = models.JSONField(default=list)
    # These are the names of the attestations that were ticked when a team last saved the draft's form. They
    # only fill in that form again. What the team has attested is in its PublicationRequest.
    ticked_attestations = models.JSONField(default=list)

    objects = UploadPartQuerySet.as_manager()

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"Part {self.pk} of {self.upload}"

    @property
    def published(self) -> bool:
        return self.draft_id is None

    @property
    def run_id_as_draft(self) -> str:
        """The draft's id, such as `draft:12`, which its team and staff can use in place of a run's id."""
        return f"{DRAFT_PREFIX}{self.pk}"

    @property
    def draft_name(self) -> str:
        """A name such as "GPT-5, draft 12", from the draft's model and the part's id.

        While a request to publish the draft waits, this shows the model as the team sent it, even if an admin
        has edited the model since.
        """
        assert self.draft is not None
        options = self.import_options
        if hasattr(self, "request") and self.request.is_waiting:
            options = self.request.import_options
        model = options.applied_to(self.draft.manifest).model
        return f"{model or 'Unnamed'}, draft {self.pk}"

    @property
    def warnings_at_publication(self) -> list[Problem]:
        return msgspec.convert(self.warnings, list[Problem])

    @warnings_at_publication.setter
    def warnings_at_publication(self, warnings: list[Problem]) -> None:
        self.warnings = msgspec.to_builtins(warnings)
