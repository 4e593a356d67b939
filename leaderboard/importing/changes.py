"""Decides what a draft does to the run that already has its id, and whether an admin must ask for that."""

from enum import Enum, auto
from typing import NamedTuple

from leaderboard.core.figures import is_too_few_to_rank
from leaderboard.core.metrics import METRIC_NAMES
from leaderboard.core.problems import Code, Problem
from leaderboard.formats.corrections import Corrections
from leaderboard.formats.manifest import Manifest
from leaderboard.importing.drafts import Draft
from leaderboard.models import Board, Result, Revision, Run
from leaderboard.queries.identity import (
    System,
    has_same_submitter,
    is_same_system,
    stated_fields,
    submitter_of,
)


class Change(Enum):
    """What publishing a draft does to the run that has its id."""

    # No run has the id yet.
    NEW = auto()
    # The run already has these results.
    NONE = auto()
    # The draft brings stronger evidence for the same model, effort and agent, from the same submitter.
    UPGRADE = auto()
    # The draft has different results that do not count as an upgrade, or it is for another board.
    REPLACE = auto()
    # The draft has the results of one of the run's earlier revisions, and the run returns to that revision.
    GO_BACK = auto()
    # As with GO_BACK, the draft has the results of an earlier revision, but the run keeps its current one.
    # Planning turns GO_BACK into this when local files are imported again without asking to replace the run.
    KEEP_CURRENT_REVISION = auto()

    @property
    def leaves_run_as_it_is(self) -> bool:
        return self in (Change.NONE, Change.KEEP_CURRENT_REVISION)

    @property
    def needs_replace(self) -> bool:
        """Whether this change is made only when an admin asks to replace the run."""
        return self in (Change.REPLACE, Change.GO_BACK)


class Decision(NamedTuple):
    change: Change
    # `objection` says why an admin must ask to replace the run. It is None if nobody need ask.
    objection: Problem | None = None


def decide_change(
    draft: Draft,
    run: Run,
    *,
    manifest: Manifest,
    board: Board,
    board_tasks: set[str],
    identical_revision: Revision | None,
) -> Decision:
    """Returns what the draft would do to the run.

    `identical_revision` is the run's stored revision with the same results as the draft, if it has one.
    """
    if board != run.board:
        return _replacement_with_objection(f"{run.id} is already on the board {run.board_id}.")
    if identical_revision == run.revision:
        return Decision(Change.NONE)
    if identical_revision:
        message = f"These results are already there, as an earlier revision of {run.id}."
        return Decision(Change.GO_BACK, Problem(message, code=Code.EARLIER_REVISION, field="replace"))
    if not is_same_system(manifest, run):
        stored_system = System.from_configuration(run.configuration)
        new_system = System.from_manifest(manifest)
        return _replacement_with_objection(
            f"{run.id} already has results of {stored_system}, and these are of {new_system}."
        )
    if draft.revision.evidence_level.strength <= run.evidence.strength:
        evidence = run.evidence.label.lower()
        return _replacement_with_objection(
            f"{run.id} already has other results, whose evidence ({evidence}) is at least as strong."
        )
    if not has_same_submitter(manifest, run):
        submitter = submitter_of(run) or "an unnamed submitter"
        return _replacement_with_objection(
            f"{run.id} already has results from {submitter}, and these name another submitter or none."
        )
    if would_lose_its_rank(draft, run, board_tasks):
        attempted = len(draft.scored_tasks & board_tasks)
        return _replacement_with_objection(
            f"{run.id} is ranked, and these results have only {attempted} of {len(board_tasks)} tasks, "
            "so it would become partial."
        )
    return Decision(Change.UPGRADE)


def _replacement_with_objection(message: str) -> Decision:
    return Decision(Change.REPLACE, Problem(message, code=Code.NEEDS_REPLACE, field="replace"))


def would_lose_its_rank(draft: Draft, run: Run, board_tasks: set[str]) -> bool:
    """Whether the run attempted enough of its board's tasks to be ranked, and the draft attempted too few."""
    if not draft.revision.has_task_scores:
        return False
    if not is_too_few_to_rank(len(draft.scored_tasks & board_tasks), len(board_tasks)):
        return False
    if not run.revision.has_task_scores:
        return True
    attempted = Result.objects.filter(revision=run.revision_id, task__in=board_tasks).exclude(score=None)
    return not is_too_few_to_rank(attempted.count(), len(board_tasks))


def only_repeats_with_weaker_evidence(draft: Draft, manifest: Manifest, run: Run) -> bool:
    """Whether the draft has the run's own results with weaker evidence, and states nothing new.

    For example, an admin imports a run with all of its eval.json files, and later imports the registry's
    entry for that run, which has the same results without those files.
    """
    revision = draft.revision
    if not revision.has_task_scores or revision.evidence_level.strength >= run.evidence.strength:
        return False
    if revision.results_hash != run.revision.results_hash or revision.corrections != Corrections():
        return False
    run_fields = stated_fields(run.revision.manifest, run.id)
    if any(run_fields.get(name) != value for name, value in stated_fields(manifest, run.id).items()):
        return False
    # `packed` has the outcome of each test, which is large and is not needed here.
    stored_results = {result.task_id: result for result in run.revision.results.defer("packed")}
    if draft.scored_tasks != {task for task, result in stored_results.items() if result.score is not None}:
        return False
    return all(_has_metrics_of(stored_results.get(result.task_id), result) for result in draft.results)


def _has_metrics_of(stored_result: Result | None, new_result: Result) -> bool:
    """Whether the stored result has the same value for every metric that the new one states."""
    for name in METRIC_NAMES:
        value = getattr(new_result, name)
        if value is not None and value != getattr(stored_result, name, None):
            return False
    return True
