"""Starts the sync that `serve --sync` asks for, and writes the messages of `serve` about syncing."""

import threading
import time
from collections.abc import Callable

from django.db import Error, connection
from django.urls import reverse

from leaderboard.importing.sync_schedule import start_sync, sync_status
from leaderboard.jobs.job_queue import without_notifying_workers
from leaderboard.models import Job, SyncedEntry

_POLL_SECONDS = 1


def sync_notes(site_url: str, *, sync_requested: bool, with_workers: bool) -> list[str]:
    """Returns the lines that `serve` prints at its start about syncing the registry.

    They say that a sync is starting or is scheduled. If neither is so and nothing has been synced yet, they
    say how to start one. `sync_requested` is true if `serve` was given `--sync`.
    """
    sync = sync_status()
    page_url = site_url + reverse("staff:sync")
    notes = []
    if sync_requested:
        notes.append(f"Syncing {sync.source} in the background. {page_url} shows the progress.")
    if sync.hours is not None:
        notes.append(f"{sync.source} is synced every {sync.hours:g} h, as LEADERBOARD_SYNC_HOURS asks.")
    if notes and not with_workers:
        notes.append("A sync waits until a `worker` runs.")
    if not notes and not SyncedEntry.objects.exists():
        notes.append(
            f"The official results for each task are not here yet. To get them from {sync.source}, "
            f"press the button at {page_url} or start with `serve --sync`."
        )
    return notes


def sync_in_background(say: Callable[[str], None]) -> None:
    """Queues a sync and returns. When the sync ends, a thread calls `say` with a line about its outcome."""
    # No Celery message is sent, so that this process need not load Celery. A worker's sweep finds the job.
    with without_notifying_workers():
        job = start_sync()
    threading.Thread(target=_report_the_end, args=(job, say), daemon=True).start()


def _report_the_end(job: Job, say: Callable[[str], None]) -> None:
    try:
        while not job.is_finished:
            time.sleep(_POLL_SECONDS)
            job.refresh_from_db()
    except (Error, Job.DoesNotExist):
        say("The sync can no longer be followed from here. Its page shows how it ends.")
        return
    finally:
        connection.close()
    if job.state == Job.State.DONE:
        say(f"The sync is done: {job.output[-1]}")
    else:
        say(" ".join(["The sync failed, and the site runs on without it.", *job.errors]))
