"""Follows a registry's entries from one sync to the next, as they are renamed, removed or brought back."""

from datetime import datetime
from typing import NamedTuple

from django.db.models import Q, QuerySet
from django.utils import timezone

from leaderboard.actions import runs
from leaderboard.actions.run_ids import change_run_id
from leaderboard.core.display import first_few, plural
from leaderboard.importing.sync_report import SyncReport
from leaderboard.models import Event, FormerRunId, Revision, Run, SyncedEntry
from leaderboard.queries.identity import has_same_submitter, is_same_system

# The public history gives these reasons, so they do not name the source, which may be a private path.
_RENAMED_REASON = "The registry renamed its entry."
_REMOVED_REASON = "Its entry was removed from the registry."
_RETURNED_REASON = "Its entry is back in the registry."

_ADVICE_ON_POSSIBLE_DUPLICATE = (
    "If it is that run, give the run the entry's id. If it is not, import the entry."
)
_MAX_RUNS_IN_MESSAGE = 20


class FollowedEntry(NamedTuple):
    """An entry's run, and whether this sync found the entry renamed or reinstated the run."""

    run: Run
    # `old_name` is the name that the entry's folder had before, or is blank if it was not renamed.
    old_name: str = ""
    was_reinstated: bool = False


class NewerSyncError(Exception):
    """A sync of the same source that started later has begun to write, so this sync must stop."""


class EntryTracker:
    """Compares one source's folders with those that earlier syncs saw. Call it in a write transaction."""

    def __init__(self, source: str, folder_names: set[str], sync_time: datetime) -> None:
        self.source = source
        self.folder_names = folder_names
        # This is when the sync started, which was before it copied the source.
        self.sync_time = sync_time

    def raise_if_newer_sync_has_written(self) -> None:
        """Stops a sync whose copy of the source may be older than the one that another sync is importing.

        With the older copy, it would withdraw the new entries and bring back the earlier results.
        """
        # A `last_seen` after this sync's start was written by a sync that started later. One in the future
        # is ignored: it came from a wrong clock, and would stop every sync until that time had passed.
        if self._entries().filter(last_seen__gt=self.sync_time, last_seen__lte=timezone.now()).exists():
            raise NewerSyncError

    def _entries(self) -> QuerySet[SyncedEntry]:
        return SyncedEntry.objects.filter(source=self.source)

    def _runs_without_folder(self) -> QuerySet[Run]:
        """Returns the runs for which the source has no folder, under their present id or a former one."""
        return Run.objects.exclude(pk__in=self.folder_names).exclude(former_ids__in=self.folder_names)

    def other_folder_of(self, run: Run, folder_name: str) -> str | None:
        """Returns the folder to read instead of `folder_name`, if the source has the run in two folders.

        The folder that earlier syncs read is preferred, and then the one that is named after the run's id.
        It returns None if `folder_name` is the one to read.
        """
        followed_names = [*self._entries().filter(run=run).values_list("folder_name", flat=True), run.id]
        for name in followed_names:
            if name in self.folder_names:
                return None if name == folder_name else name
        return None

    def find_renamed_run(self, revision: Revision) -> Run | None:
        """Returns the run whose entry seems to have been renamed to the one that `revision` was read from.

        That run's entry is gone, and it has the same results, model, effort, agent and submitter.
        """
        for run in self._vanished_runs_with_results_of(revision):
            if is_same_system(revision.manifest, run) and has_same_submitter(revision.manifest, run):
                return run
        return None

    def reason_to_leave_out(self, revision: Revision) -> str | None:
        """Returns why the sync must not import a new entry, if it may be a run that the site already has."""
        for run in self._vanished_runs_with_results_of(revision):
            decision = _admins_decision_on(run)
            if decision:
                return f"It has the results of {run.id}, {decision}. {_ADVICE_ON_POSSIBLE_DUPLICATE}"
        # An admin may have imported these results under another id. Such a run has no SyncedEntry, so
        # `find_renamed_run` misses it, and importing this entry would list the same run twice.
        imported_revisions = _revisions_with_results_of(revision).exclude(origin=Revision.Origin.SYNC)
        for run in self._runs_without_folder().filter(revisions__in=imported_revisions):
            if is_same_system(revision.manifest, run) and has_same_submitter(revision.manifest, run):
                return f"The site already has these results as {run.id}. {_ADVICE_ON_POSSIBLE_DUPLICATE}"
        return None

    def _vanished_runs_with_results_of(self, revision: Revision) -> QuerySet[Run]:
        """Returns the runs that were synced with these results, and whose entries are gone."""
        synced_revisions = _revisions_with_results_of(revision).filter(origin=Revision.Origin.SYNC)
        # This site's first release did not record sources, so a run without one may be from this source.
        may_be_from_source = Q(synced_entries__source=self.source) | Q(synced_entries=None)
        return self._runs_without_folder().filter(may_be_from_source, revisions__in=synced_revisions)

    def follow(self, run: Run, folder_name: str, content_hash: str) -> FollowedEntry:
        """Records that the source has the run in this folder, whose files have the hash `content_hash`.

        If the folder was renamed, its new name becomes an id of the run. If a sync of this source withdrew
        the run, the run is reinstated.
        """
        entry = self._entries().filter(run=run).first()
        if entry is None:
            was_synced = run.revisions.filter(origin=Revision.Origin.SYNC, content_hash=content_hash).exists()
            known_ids = run.all_ids()
            if folder_name in known_ids and not was_synced:
                # The folder is named after the run, but no sync has imported its files into the run. Nothing
                # is recorded, so that removing the folder does not withdraw results that came from elsewhere.
                return FollowedEntry(run)
            entry = SyncedEntry(source=self.source, first_seen=self.sync_time)
            # No entry records the run's folder in this source, but a sync names a run after its folder. So if
            # this folder's name is none of the run's ids, the folder was renamed.
            entry.folder_name = folder_name if folder_name in known_ids else _likely_folder_name(run)

        old_name = ""
        if entry.folder_name != folder_name:
            old_name = entry.folder_name
            run = _follow_renaming(run, old_name, folder_name)
        is_reinstated = _is_current_withdrawal(entry.withdrawal_id, run)
        if is_reinstated:
            runs.reinstate(run, _RETURNED_REASON)
            run.refresh_from_db()
            entry.withdrawal = None
        entry.run = run
        entry.folder_name = folder_name
        entry.last_seen = self.sync_time
        entry.removed = False
        entry.save()
        return FollowedEntry(run=run, old_name=old_name, was_reinstated=is_reinstated)

    def withdraw_removed_runs(self, report: SyncReport) -> None:
        """Withdraws the runs whose entries are gone. Call it after the renamed entries have been followed."""
        entries = list(self._entries().filter(removed=False).select_related("run").order_by("run"))
        missing_run_ids = set(self._runs_without_folder().values_list("id", flat=True))
        not_withdrawn_run_ids = []
        for entry in entries:
            if entry.run_id not in missing_run_ids:
                continue
            if not entry.run.withdrawn and _vanished_with_most_other_entries(entry, entries, missing_run_ids):
                not_withdrawn_run_ids.append(entry.run_id)
            else:
                _handle_removal(entry, report)
        if not_withdrawn_run_ids:
            report.warnings.append(
                "The registry has lost most of its entries, so it may be damaged, and none of these is "
                f"withdrawn: {first_few(not_withdrawn_run_ids, _MAX_RUNS_IN_MESSAGE)}. "
                "If they were retracted, withdraw them yourself."
            )
        self._warn_of_runs_without_source(report)

    def _warn_of_runs_without_source(self, report: SyncReport) -> None:
        synced_runs = self._runs_without_folder().filter(revision__origin=Revision.Origin.SYNC)
        run_ids = list(synced_runs.filter(withdrawn=False, synced_entries=None).values_list("id", flat=True))
        if run_ids:
            report.warnings.append(
                f"This registry lacks {plural(len(run_ids), 'run')} that an earlier release synced from an "
                f"unknown source: {first_few(run_ids, _MAX_RUNS_IN_MESSAGE)}. No sync withdraws such a run, "
                "so withdraw any that was retracted yourself."
            )


def _revisions_with_results_of(revision: Revision) -> QuerySet[Revision]:
    has_same_results = Q(content_hash=revision.content_hash)
    if revision.results_hash:
        has_same_results |= Q(results_hash=revision.results_hash)
    return Revision.objects.filter(has_same_results)


def _admins_decision_on(run: Run) -> str | None:
    """Returns words such as "which an admin withdrew", if an admin has made a decision about the run.

    Importing the same results as a new run would get around that decision.
    """
    if run.withdrawn and not is_withdrawn_by_a_sync(run):
        return "which an admin withdrew"
    if run.pinned:
        return "whose revision an admin chose"
    if run.disqualifications.exists():
        return "which an admin disqualified on a task"
    return None


def is_withdrawn_by_a_sync(run: Run) -> bool:
    """Whether the run is withdrawn now, and its latest withdrawal was a sync's and not an admin's."""
    withdrawal_ids = run.synced_entries.values_list("withdrawal", flat=True)
    return any(_is_current_withdrawal(withdrawal_id, run) for withdrawal_id in withdrawal_ids)


def _is_current_withdrawal(event_id: int | None, run: Run) -> bool:
    """Whether the run is withdrawn because of this event, and not because of a later one."""
    if event_id is None or not run.withdrawn:
        return False
    return not run.events.filter(kind=Event.Kind.WITHDRAWN, pk__gt=event_id).exists()


def _likely_folder_name(run: Run) -> str:
    """Returns the one of the run's ids that its folder most likely had when the run was last synced."""
    known_ids = run.all_ids()
    for revision in run.revisions.filter(origin=Revision.Origin.SYNC).order_by("-pk"):
        # The first release stored no `file_name`, but an entry's manifest usually has its folder's name.
        name = revision.file_name.removeprefix("submissions/") or revision.manifest.submission_id
        if name in known_ids:
            return name
    # If the run has former ids, an admin probably chose its present one.
    return min(known_ids[1:], default=run.id)


def _follow_renaming(run: Run, old_name: str, new_name: str) -> Run:
    """Makes an entry's new name lead to its run, and returns the run, whose id may have changed."""
    if run.id == old_name:
        return change_run_id(run, new_name, _RENAMED_REASON)
    # The run keeps the id that an admin gave it, and the entry's new name leads to it too.
    if run.id != new_name:
        FormerRunId.objects.get_or_create(id=new_name, run=run)
    return run


def _vanished_with_most_other_entries(
    entry: SyncedEntry, entries: list[SyncedEntry], missing_run_ids: set[str]
) -> bool:
    """Whether over half of the entry's peers are missing from the source, which suggests a damaged copy.

    Its peers are the entries, itself included, that had appeared by the last sync that saw this one.
    """
    # Newer entries are not peers. If they were, replacing the source with an unrelated, larger registry would
    # make the missing entries a minority once the new ones were recorded, and their runs would be withdrawn.
    peer_run_ids = {peer.run_id for peer in entries if peer.first_seen <= entry.last_seen}
    return len(peer_run_ids & missing_run_ids) > len(peer_run_ids) / 2


def _handle_removal(entry: SyncedEntry, report: SyncReport) -> None:
    """Marks the entry as removed, and withdraws its run unless there is a reason to keep it."""
    run = entry.run
    if not run.withdrawn:
        reason = _reason_not_to_withdraw(entry)
        if reason:
            report.reasons_left_alone[run.id] = f"The registry no longer has it, but {reason}."
        else:
            runs.withdraw(run, _REMOVED_REASON)
            entry.withdrawal = run.events.filter(kind=Event.Kind.WITHDRAWN).first()
            report.withdrawn.append(run.id)
    entry.removed = True
    entry.save()


def _reason_not_to_withdraw(entry: SyncedEntry) -> str | None:
    # The run is not withdrawn now. A sync that reinstates a run clears `withdrawal`, but an admin does not.
    if entry.withdrawal_id:
        return "an admin reinstated it"
    if entry.run.pinned:
        return "an admin chose its revision"
    other_entry = entry.run.synced_entries.filter(removed=False).exclude(pk=entry.pk).first()
    if other_entry:
        return f"{other_entry.source} had it at its last sync"
    return None
