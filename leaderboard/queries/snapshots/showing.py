"""Reads a snapshot for display, and removes the names of runs that are no longer shown on the site."""

import hashlib
from collections.abc import Container
from dataclasses import dataclass, replace

from django.db.models import QuerySet

from leaderboard.core.display import plural
from leaderboard.formats.snapshots import FrozenBoard, FrozenRow, read_snapshot, write_snapshot
from leaderboard.models import Run, Snapshot
from leaderboard.models.fields import Viewer


@dataclass(frozen=True)
class ShownSnapshot:
    """A snapshot as pages, routes and downloads show it. Withdrawn runs are unnamed, even for staff."""

    snapshot: Snapshot
    frozen: FrozenBoard
    # This is the stored file, byte for byte, unless names had to be removed.
    json_text: str
    # This maps a run's id in the snapshot to the run as it is today, for the runs that still have a page.
    current_runs: dict[str, Run]
    # This has a key for each ranked row, in the order of `frozen.results`. When two snapshots are compared,
    # rows with equal keys are taken to be the same row. Keys are never shown.
    row_keys: list[str]

    @property
    def download_sha256(self) -> str:
        return sha256_of(self.json_text)

    @property
    def unnamed_run_count(self) -> int:
        return sum(row.unnamed_runs for row in self.frozen.rows)


def sha256_of(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def snapshot_list(viewer: Viewer) -> QuerySet[Snapshot]:
    """Returns the snapshots that the viewer may see, newest first. Their JSON is not loaded."""
    return Snapshot.objects.visible_to(viewer).select_related("board").defer("document")


def load_shown_snapshot(snapshot: Snapshot) -> ShownSnapshot:
    stored = read_snapshot(snapshot.document)
    links = snapshot.run_links.all()
    current_id_by_frozen_id = dict(links.values_list("frozen_id", "run"))
    shown_links = links.filter(run__withdrawn=False)
    if snapshot.is_public:
        shown_links = shown_links.filter(run__board__public=True)
    current_runs = {link.frozen_id: link.run for link in shown_links.select_related("run")}

    frozen_ids = {run_id for row in stored.rows for run_id in row.runs}
    hidden_ids = frozen_ids - set(current_runs)
    if snapshot.simulated:
        # A deleted run normally loses its name here. A deleted simulated run keeps it, because an invented
        # name gives nothing away. So only the simulated runs that still exist can be hidden.
        hidden_ids &= set(current_id_by_frozen_id)

    frozen = stored
    json_text = snapshot.document
    if hidden_ids:
        frozen = replace(
            stored,
            notice=_notice(len(hidden_ids), snapshot.sha256),
            results=[_without_names(row, hidden_ids) for row in stored.results],
            partial=[_without_names(row, hidden_ids) for row in stored.partial],
        )
        json_text = write_snapshot(frozen)
    return ShownSnapshot(
        snapshot=snapshot,
        frozen=frozen,
        json_text=json_text,
        current_runs=current_runs,
        row_keys=[_row_key(row, hidden_ids, current_id_by_frozen_id) for row in stored.results],
    )


def _notice(hidden_count: int, sha256: str) -> str:
    return (
        f"This copy leaves {plural(hidden_count, 'run')} unnamed, withdrawn from public view since the "
        "snapshot was frozen. Every rank and figure is as it was. The JSON file without the names no longer "
        f"has the snapshot's SHA-256, {sha256}, though a copy from before the withdrawal does."
    )


def _without_names(row: FrozenRow, hidden_ids: Container[str]) -> FrozenRow:
    """Removes the hidden runs' ids from a row. If no run is left, it removes the model's details too."""
    named_runs = [run_id for run_id in row.runs if run_id not in hidden_ids]
    if named_runs == row.runs:
        return row
    # `configuration`, `home_board` and `sources` (where the runs' totals were published) may each name a
    # hidden run, so they are removed too. For example, a configuration's slug is often its first run's id.
    row = replace(
        row,
        runs=named_runs,
        unnamed_runs=len(row.runs) - len(named_runs),
        configuration=None,
        home_board=None,
        sources=[],
    )
    if named_runs:
        return row
    return replace(row, model=None, effort=None, provider=None, agent=None, open_weights=None, human=None)


def _row_key(row: FrozenRow, hidden_ids: set[str], current_id_by_frozen_id: dict[str, str]) -> str:
    """Returns the key that finds the row in another snapshot: its configuration, or its runs if unnamed.

    Pairing an unnamed row with a named row of the same configuration would give its name away.
    """
    if hidden_ids.issuperset(row.runs):
        return "unnamed: " + " ".join(
            sorted(current_id_by_frozen_id.get(run_id, run_id) for run_id in row.runs)
        )
    return str(row.configuration)
