"""Works out what a team is told about its own draft: its figures, its warnings and what it still lacks.

A team cannot be shown an admin's preview, which may reveal withdrawn runs and staff-only boards. So it gets a
checklist, which reads only the draft, the team's own records and what is public.
"""

import shlex
from dataclasses import dataclass

from django.contrib.auth.models import AnonymousUser

from leaderboard.core import names
from leaderboard.core.display import plural
from leaderboard.core.errors import LeaderboardError
from leaderboard.core.problems import Problem
from leaderboard.core.standard_set_up import SET_UP_FIELDS
from leaderboard.formats.manifest import Manifest
from leaderboard.importing.drafts import load_drafts
from leaderboard.importing.plan_warnings import file_warnings
from leaderboard.importing.team_drafts import set_up_warnings
from leaderboard.models import Board, PublicationRequest, Revision, Run, Team, UploadedRun, UploadPart
from leaderboard.queries import eligibility
from leaderboard.queries.draft_options import count_feedback_calls_of_draft, options_for_team
from leaderboard.queries.drafts import draft_as_run
from leaderboard.queries.runs import RunSummary, run_summary


@dataclass(frozen=True, kw_only=True)
class Item:
    """One line of a checklist, such as the reminder to name the model."""

    # The name identifies the item, such as `set_up` or `costs`. If the team completes the item by filling in
    # one field, such as `model`, it is that field's name.
    name: str
    text: str
    done: bool
    # An item that is not required is advice, and the team may ask for publication without it.
    required: bool = True


@dataclass(frozen=True, kw_only=True)
class Checklist:
    part: UploadPart
    request: PublicationRequest | None
    # This is the draft's manifest with the team's edits.
    manifest: Manifest
    # There is no summary while the draft is meant for a board that the team cannot see.
    summary: RunSummary | None
    # This is the id that the draft asks to be published under. It is "" whenever `summary` is None.
    run_id: str
    items: list[Item]
    warnings: list[str]
    # These count the runs that the team has uploaded for this board, and the times that the site has tested
    # its solutions to the draft's tasks. The run will show both once it is published.
    team_upload_count: int | None
    feedback_call_count: int

    @property
    def has_waiting_request(self) -> bool:
        """Whether the team cannot edit the draft, because its request for publication is waiting."""
        return self.request is not None and self.request.is_waiting

    @property
    def missing(self) -> list[Problem]:
        return [Problem(item.text, field=item.name) for item in self.items if item.required and not item.done]

    @property
    def run_folder_name(self) -> str:
        """The name of the run's folder in `registry_commands`: its id, or a placeholder if it needs one."""
        lacks_id = any(problem.field == "id" for problem in self.missing)
        return "YOUR_RUN_ID" if lacks_id else self.run_id

    @property
    def registry_commands(self) -> list[str]:
        """The commands that submit the run to the registry. Only a run for the official board has any."""
        if self.summary is None or not self.summary.board.is_official:
            return []
        folder = shlex.quote(f"./{self.run_folder_name}")
        return [
            f"programbench submit package {folder} --upload-to YOUR_HUGGING_FACE_ORG",
            f"programbench submit verify {folder}",
            f"programbench submit publish {folder}",
            f"programbench submit register {folder}",
        ]


def checklist_of(stored_part: UploadPart) -> Checklist:
    """Returns the checklist of one unpublished run in a team's upload."""
    team = stored_part.upload.team
    revision = stored_part.draft
    assert team is not None
    assert revision is not None
    request = PublicationRequest.objects.filter(part=stored_part).first()
    # An admin may edit the part's import options while its request waits, and the team must not see those
    # edits. This copy of the part has the options without them, and is never saved.
    part = UploadPart(pk=stored_part.pk, upload=stored_part.upload, draft=revision)
    part.import_options = options_for_team(stored_part)
    part.ticked_attestations = stored_part.ticked_attestations
    draft = load_drafts([revision.pk])[revision.pk]
    manifest = part.import_options.applied_to(revision.manifest)
    warnings = set_up_warnings(revision.manifest, manifest) + file_warnings(draft)
    if revision.corrections.strikes:
        warnings.append("The strikes in its files are left out. Only an admin can strike a test.")

    run = draft_as_run(AnonymousUser(), part, part.run_id_as_draft)
    items = _description_items(manifest)
    summary = None
    run_id = ""
    if run is None:
        items.append(Item(name="board", text="Choose a board.", done=False))
    else:
        assert run.draft is not None
        summary = run_summary(run, run.board)
        run_id = run.draft.wanted_id
        items.append(_id_item(team, part, run_id, manifest))
        warnings += _duplicate_warnings(revision, run_id)
        try:
            board_tasks = eligibility.task_ids_of(run.board)
            warnings += eligibility.check_tasks_on_board(draft.scored_tasks, run.board, board_tasks)
        except LeaderboardError as error:
            items.append(Item(name="board", text=f"{error} Choose another board.", done=False))
        else:
            items += _advice_items(part, run.board, len(board_tasks))
    return Checklist(
        part=part,
        request=request,
        manifest=manifest,
        summary=summary,
        run_id=run_id,
        items=items,
        warnings=warnings,
        team_upload_count=UploadedRun.objects.count_for(team, run.board) if run else None,
        feedback_call_count=count_feedback_calls_of_draft(part),
    )


def _duplicate_warnings(revision: Revision, run_id: str) -> list[str]:
    """Warns if a public run, other than the one that the draft would replace, has the draft's results."""
    same_results = Run.objects.public().filter(revisions__results_hash=revision.results_hash)
    duplicated_run = same_results.exclude(pk=run_id).first() if revision.results_hash else None
    if duplicated_run is None:
        return []
    return [
        f"Its results are identical to those of {duplicated_run.id}. "
        "Once published, it is flagged as a duplicate."
    ]


def _description_items(manifest: Manifest) -> list[Item]:
    unstated = [
        name.removesuffix("_hours").replace("_", " ")
        for name in SET_UP_FIELDS
        if getattr(manifest, name) is None
    ]
    set_up_text = f"State the rest of the set-up: {', '.join(unstated)}." if unstated else "State the set-up."
    return [
        Item(name="model", text="Name the model.", done=manifest.model.upper() not in ("", "TODO")),
        Item(name="agent", text="Name the agent.", done=bool(manifest.agent)),
        Item(name="set_up", text=set_up_text, done=not unstated),
    ]


def _id_item(team: Team, part: UploadPart, run_id: str, manifest: Manifest) -> Item:
    """Returns the item that says whether the team may publish its run under `run_id`.

    Only public runs are checked for a clash, because reporting a clash with a hidden run would reveal it.
    """
    options = part.import_options
    stated_id = options.id or manifest.submission_id
    if not names.is_id(stated_id or names.slug(manifest.model)):
        return Item(name="id", text="Give the run an id, of letters, digits and hyphens.", done=False)
    holder = Run.objects.public().known_as(run_id).select_related("revision").first()
    if holder is None:
        return Item(name="id", text="Give the run an id that no published run has.", done=True)
    if holder.revision.team_id != team.pk:
        text = f"Give the run another id. {run_id} leads to a published run that is not your team’s."
        return Item(name="id", text=text, done=False)
    text = f"Ask to replace your team’s run {holder.id}, or give another id."
    return Item(name="replace", text=text, done=options.replace)


def _advice_items(part: UploadPart, board: Board, task_count: int) -> list[Item]:
    assert part.draft is not None
    results = part.draft.results.filter(task__boards=board)
    results_by_content = {
        "scores": results.exclude(score=None),
        "test outcomes": results.exclude(score=None).exclude(packed=None),
        "solutions": results.exclude(solution_blob=""),
        "trajectories": results.exclude(trajectory_blob=""),
        "costs": results.exclude(cost=None),
    }
    items = []
    for content, covered_results in results_by_content.items():
        count = covered_results.count()
        text = f"The files have {content} for {count:,} of {plural(task_count, 'task')}."
        items.append(
            Item(name=content.replace(" ", "_"), text=text, done=count == task_count, required=False)
        )
    return items
