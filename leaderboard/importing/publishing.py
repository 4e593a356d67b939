"""Carries out import plans. Every decision was made in planning, so this module only writes."""

from collections import defaultdict
from collections.abc import Sequence

import msgspec

from leaderboard.actions.duplicates import refresh_duplicate_flags, results_hashes_of
from leaderboard.actions.history import record_event
from leaderboard.actions.rescoring import rescore
from leaderboard.actions.runs import store_disqualification
from leaderboard.actions.stored_files import delete_unused_files_on_commit
from leaderboard.actions.strikes import strike
from leaderboard.core.errors import LeaderboardError
from leaderboard.importing.changes import Change
from leaderboard.importing.corrections import disqualified_tasks
from leaderboard.importing.drafts import save_draft
from leaderboard.importing.planning import ImportPlan
from leaderboard.jobs.job_queue import without_notifying_workers
from leaderboard.models import Event, Headline, Revision, Tombstone
from leaderboard.queries.run_state import RunState, changes_between


def check_publishable(plans: Sequence[ImportPlan]) -> None:
    """Raises if any plan cannot be published, such as one that would overwrite a run without `replace`."""
    blockers = [plan.blocker for plan in plans if plan.blocker]
    if blockers:
        raise LeaderboardError(*blockers)


def publish(plans: Sequence[ImportPlan]) -> None:
    """Publishes all of the plans, or none if one is blocked.

    Call it in the transaction in which the plans were made, so that they cannot be out of date.
    """
    check_publishable(plans)
    results_hashes: set[str] = set()
    for plan in plans:
        if not plan.keeps_published_revision:
            _save_run(plan)
            results_hashes |= results_hashes_of(plan.run)
        if plan.placement.identical_revision and plan.draft.is_saved:
            # The run has a revision of these files already, so the draft is not needed.
            delete_unused_files_on_commit([plan.draft.revision.files_blob])
            plan.draft.revision.delete()
        for task_id, reason in plan.corrections.disqualifications.items():
            store_disqualification(plan.run, task_id, reason)
        _make_strikes(plan)
    refresh_duplicate_flags(results_hashes, are_simulated=all(plan.run.simulated for plan in plans))


def _save_run(plan: ImportPlan) -> None:
    run = plan.run
    revision = run.revision
    before = RunState.stored(run.id) if plan.placement.existing_run else None
    if revision.pk is None:
        # Saving a draft may queue a job that analyses its files. No message about the job is sent to the
        # workers, so that a management command need not spend time loading Celery. A worker still finds the
        # job at its next regular check.
        with without_notifying_workers():
            save_draft(plan.draft)
    run.configuration.save()
    run.save()
    if revision.run_id is None:
        revision.run = run
        revision.manifest_data = msgspec.to_builtins(plan.placement.manifest)
        revision.save(update_fields=["run", "manifest_data"])
        adds_evidence = revision.origin == Revision.Origin.FETCH or plan.placement.change is Change.UPGRADE
        if plan.placement.existing_run and adds_evidence:
            _copy_team_and_its_counts(plan.placement.existing_run.revision, revision)
    Headline.objects.filter(revision=revision).update(board=run.board)
    # A tombstone stops syncs from importing a deleted run. An admin who imports that run wants it back.
    Tombstone.objects.filter(kind=Tombstone.Kind.RUN, key=run.id).delete()
    # A disqualification holds for every revision of its run, and so for the new one too.
    for task_id in disqualified_tasks(run.id):
        rescore(task_id)
    kind = Event.Kind.REVISED if plan.placement.existing_run else Event.Kind.PUBLISHED
    detail = f"Evidence: {revision.evidence_level.label.lower()}. {revision.get_origin_display()}."
    changes = changes_between(before, RunState(run=run, figures=plan.figures)) if before else []
    record_event(kind, detail, run=run, changes=changes)


def _copy_team_and_its_counts(earlier: Revision, later: Revision) -> None:
    """Copies the submitting team, and its counts of uploads and feedback calls, to a run's new revision.

    `later` only adds evidence, such as fetched eval.json files, so the run is still that team's work.
    """
    Revision.objects.filter(pk=later.pk).update(
        team=earlier.team_id, team_uploads=earlier.team_uploads, feedback_calls=earlier.feedback_calls
    )


def _make_strikes(plan: ImportPlan) -> None:
    """Applies the strikes from the imported files that the plan has accepted."""
    # The history gets one event for each reason, and not one for each test or task.
    strikes_by_reason: dict[str, dict[str, list[str]]] = defaultdict(dict)
    for task_id, reason_by_test in plan.corrections.strikes.items():
        for test, reason in reason_by_test.items():
            strikes_by_reason[reason].setdefault(task_id, []).append(test)
    for reason, tests_by_task in strikes_by_reason.items():
        strike(tests_by_task, reason)
