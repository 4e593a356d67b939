"""Serves an upload's page as its team sees it, where they describe a draft and ask for its publication."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from leaderboard.core.errors import LeaderboardError
from leaderboard.core.problems import Problem
from leaderboard.core.standard_set_up import SET_UP_FIELDS
from leaderboard.formats.manifest import Manifest
from leaderboard.importing import team_drafts
from leaderboard.models import Configuration, Run, UploadPart
from leaderboard.teams import publication
from leaderboard.teams.attestations import ATTESTATIONS
from leaderboard.teams.checklists import Checklist, checklist_of
from leaderboard.web.staff.form_tokens import Subject, changed_since_shown, is_fresh_post, record_subject
from leaderboard.web.staff.forms import PublishForm
from leaderboard.web.staff.repeats import RefusalRedirect

_COUNTS_CHANGED_NOTE = (
    "Your edits are saved, but nothing was sent yet. Your team has uploaded a run or had test feedback since "
    "you opened the page. Check “What the public will see”, and ask again."
)


class TeamDraftForm(PublishForm):
    """The admin's form for a draft, cut down to what a team may choose.

    It adds a checkbox for each attestation, which is a statement that the team confirms about its run.
    """

    def __init__(self, data: Any, checklist: Checklist) -> None:
        part = checklist.part
        team = part.upload.team
        assert team is not None
        assert part.draft is not None
        board_slug = checklist.summary.board.slug if checklist.summary else ""
        super().__init__(
            data, options=part.import_options, manifest=part.draft.manifest, board_slug=board_slug
        )
        del self.fields["submitter"]
        del self.fields["strikes"]
        self.fields["replace"].label = "Ask to replace our published run that has this id"
        self._set_choices("board", dict(team_drafts.boards_open_to_teams().values_list("slug", "name")))
        configurations = Configuration.objects.filter(pk__in=team_drafts.configurations_of(team))
        labels = {
            configuration.slug: f"{configuration} · {configuration.slug}" for configuration in configurations
        }
        self._set_choices("configuration", {"": "Its own"} | labels)
        # Once the team has had this site test a solution, it cannot edit the `test_feedback` field, and is
        # not offered the attestation `no_tests`.
        if checklist.feedback_call_count:
            self.fields["test_feedback"].disabled = True
        # If the team has just asked for publication and was refused, `handle_form` puts the reasons here.
        self.obstacles: list[Problem] = []
        self.attestation_names = []
        for attestation in ATTESTATIONS:
            if attestation.name != "no_tests" or not checklist.feedback_call_count:
                self.fields[attestation.name] = forms.BooleanField(
                    required=False,
                    label=attestation.statement,
                    initial=attestation.name in part.ticked_attestations,
                )
                self.attestation_names.append(attestation.name)

    @property
    def system_fields(self) -> list[forms.BoundField]:
        return [field for field in self if hasattr(Manifest, field.name) and field.name not in SET_UP_FIELDS]

    @property
    def set_up_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in SET_UP_FIELDS]

    @property
    def attestation_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in self.attestation_names]

    def edits(self) -> dict[str, Any]:
        return {name: self.cleaned_data[name] for name in self.changed_data}

    def attested(self) -> list[str]:
        return [name for name in self.attestation_names if self.cleaned_data[name]]


def handle_form(request: HttpRequest, part: UploadPart) -> HttpResponse | TeamDraftForm:
    """Does what the posted button asks and returns a redirect, or returns the form to show again."""
    page_address = request.get_full_path()
    checklist = checklist_of(publication.find_team_draft(request.user, part.pk))
    action = request.POST.get("action")
    if not is_fresh_post(request, _subject(checklist)):
        return RefusalRedirect(page_address) if action == "take-back" else _form_as_typed(request, checklist)
    if action == "take-back":
        publication.cancel_request(request.user, part.pk)
        messages.success(request, "The request is taken back, and you can edit the draft again.")
        return redirect(page_address)
    if action not in ("save", "ask"):
        raise LeaderboardError(
            "A team can describe a draft or ask for its publication. Only an admin publishes."
        )
    form = TeamDraftForm(request.POST, checklist)
    if not form.is_valid():
        return form
    publication.edit_draft(request.user, part.pk, form.edits())
    publication.save_ticked_attestations(request.user, part.pk, form.attested())
    if action == "save":
        messages.success(request, "Saved.")
        return redirect(page_address)
    if changed_since_shown(request, _public_counts(checklist)):
        messages.warning(request, _COUNTS_CHANGED_NOTE)
        return _form_after_saving(part)
    if "board" in form.changed_data:
        messages.warning(request, "Nothing was sent yet. Check the figures for this board, and ask again.")
        return _form_after_saving(part)
    try:
        publication.request_publication(request.user, part.pk, form.attested())
    except LeaderboardError as error:
        form = _form_after_saving(part)
        form.obstacles = list(error.problems)
        return form
    messages.success(request, "Your request is sent.")
    return redirect(page_address)


def _form_as_typed(request: HttpRequest, checklist: Checklist) -> TeamDraftForm:
    """Returns a stale form with what was typed in it. Sending it again saves all that it shows."""
    typed = request.POST.copy()
    # The chosen board is saved only if it differs from this hidden field, so this is set to the saved board.
    typed["initial-board"] = checklist.summary.board.slug if checklist.summary else ""
    return TeamDraftForm(typed, checklist)


def _form_after_saving(part: UploadPart) -> TeamDraftForm:
    part.refresh_from_db()
    return TeamDraftForm(None, checklist_of(part))


def _subject(checklist: Checklist) -> Subject:
    """Returns the values that must not change between showing the team's form and posting it.

    A teammate or an admin may change them in the meantime, and the form is then refused.
    """
    publication_request = checklist.request
    return {
        "options": checklist.part.import_options.to_json(),
        "ticked": checklist.part.ticked_attestations,
        "request": (publication_request.pk, publication_request.state) if publication_request else None,
    }


def _public_counts(checklist: Checklist) -> Subject:
    """Returns the counts of the team's uploads and feedback calls, which the run will state once published.

    A team must have seen the current counts before it asks for publication.
    """
    return {"stated": (checklist.team_upload_count, checklist.feedback_call_count)}


def render_page(request: HttpRequest, context: dict[str, Any], form: TeamDraftForm | None) -> HttpResponse:
    """Renders the page. The context has the upload, its job, its parts and the part to show."""
    part = context["part"]
    context["attestations"] = ATTESTATIONS
    if part and part.published:
        context["public_run"] = Run.objects.public().filter(pk=part.run_id).first()
    elif part:
        checklist = checklist_of(part)
        record_subject(request, _subject(checklist))
        record_subject(request, _public_counts(checklist))
        context["checklist"] = checklist
        context["form"] = form or TeamDraftForm(None, checklist)
    return render(request, "teams/upload.html", context)
