"""Serves the staff pages on which a challenge is posted, watched while it runs, and accepted."""

import shlex
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from leaderboard.core.errors import LeaderboardError, RetryableError
from leaderboard.queries.lookups import find_published_run, find_task_on
from leaderboard.web.pages import requested_page
from leaderboard.web.staff.access import staff_page
from leaderboard.web.staff.form_tokens import is_fresh_post
from leaderboard.web.staff.forms import SiteForm
from scoring.actions import challenges
from scoring.calls.challenge_calls import checked_call
from scoring.calls.records import Call
from scoring.queries.challenges import challenges_of, find_challenge, is_of_current_solution, is_public


class _MultipleFileInput(forms.FileInput):
    allow_multiple_selected = True


class ChallengeForm(SiteForm):
    args = forms.CharField(
        required=False,
        label="Arguments",
        help_text="Quote them as in a shell, such as -w 10 'two words'. Nothing is expanded.",
    )
    stdin = forms.CharField(
        required=False,
        strip=False,
        label="Input",
        widget=forms.Textarea(attrs={"rows": 5}),
        help_text="The program's standard input. It ends with a line break only if you type one.",
    )
    files = forms.Field(  # type: ignore[assignment]
        required=False,
        widget=_MultipleFileInput,
        help_text="The program is run in a folder that has only these files.",
    )

    def clean_args(self) -> list[str]:
        try:
            return shlex.split(self.cleaned_data["args"])
        except ValueError as error:
            raise ValidationError(f"{error}.") from None

    def clean_stdin(self) -> bytes:
        # A browser sends each line break as CR LF.
        text: str = self.cleaned_data["stdin"]
        return text.replace("\r\n", "\n").encode()

    def clean_files(self) -> dict[str, bytes]:
        uploads: list[UploadedFile[Any]] = self.cleaned_data["files"] or []
        content_by_name = {str(upload.name): upload.read() for upload in uploads}
        if len(content_by_name) < len(uploads):
            raise ValidationError("Two of the files have the same name.")
        return content_by_name

    def call(self) -> Call:
        return checked_call(**self.cleaned_data)


@staff_page
def challenge_list(request: HttpRequest, run_id: str, task_id: str) -> HttpResponse:
    """Lists the challenges to one solution, under a form that posts a new one."""
    run, board = find_published_run(request.user, run_id)
    task = find_task_on(board, task_id)
    form = ChallengeForm(request.POST, request.FILES) if request.method == "POST" else ChallengeForm()
    refusal = challenges.why_not_challengeable(run, task)
    if is_fresh_post(request, {"revision": run.revision_id}) and form.is_valid():
        try:
            return redirect(challenges.post_challenge(run, task, form.call(), user=request.user))
        except RetryableError:
            raise
        except LeaderboardError as error:
            # The form is shown again, so that what was typed is not lost.
            form.add_error(error.problems[0].field or None, str(error))
    context = {
        "run": run,
        "board": board,
        "task": task,
        "form": form,
        "refusal": refusal,
        "page": requested_page(request, challenges_of(run, task.id, only_accepted=False)),
    }
    return render(request, "scoring/challenge_list.html", context)


@staff_page
def challenge_detail(request: HttpRequest, challenge_id: int) -> HttpResponse:
    """Shows one challenge as it runs, and handles the form that accepts or retracts it."""
    challenge = find_challenge(request.user, challenge_id)
    if is_fresh_post(request, {"accepted_at": challenge.accepted_at}):
        reason = request.POST.get("reason", "")
        match request.POST.get("action"):
            case "accept":
                challenges.accept_challenge(challenge_id, reason)
            case "retract":
                challenges.retract_challenge(challenge_id, reason)
            case _:
                raise LeaderboardError("There is no such action.")
        return redirect(challenge)
    context = {
        "challenge": challenge,
        "run": challenge.run,
        "board": challenge.run.board,
        "task": challenge.task,
        "job": challenge.job,
        "is_of_current_solution": is_of_current_solution(challenge),
        "is_public": is_public(challenge),
    }
    return render(request, "scoring/challenge.html", context)
