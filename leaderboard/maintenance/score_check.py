"""Every score again, from the stored files. Nothing is written."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from zstandard import ZstdError

from leaderboard.core.errors import LeaderboardError
from leaderboard.core.metrics import METRICS
from leaderboard.core.outcomes import Outcomes, Status
from leaderboard.formats.bundle import Progress, no_progress
from leaderboard.formats.reader import read_results
from leaderboard.formats.submission import Submission, TaskResult
from leaderboard.models import Disqualification, Result, Revision, blobs
from leaderboard.models.tasks import StoredCatalogue
from leaderboard.project.scratch import scratch_folder
from leaderboard.queries.tasks import counting_for


@dataclass
class Rederived:
    revisions: int = 0
    differences: list[str] = field(default_factory=list)


def rederive(progress: Progress = no_progress) -> Rederived:
    """Headline and simulated revisions have no files, and so nothing to check."""
    revisions, catalogue = list(Revision.objects.exclude(files_blob="").reverse()), StoredCatalogue()
    found = Rederived(len(revisions))
    for done, revision in enumerate(revisions, 1):
        try:
            with scratch_folder() as scratch:
                runs = read_results(
                    blobs.stored_bundle("Its upload", revision.files_blob, scratch), catalogue
                )
        except (LeaderboardError, OSError, ZstdError) as error:
            found.differences.append(f"{revision}: its files cannot be read: {error}")
        else:
            # A table can hold several runs.
            run = next(
                (
                    each
                    for each in runs
                    if revision.content_hash in (each.content_hash, each.earlier_content_hash)
                ),
                runs[0],
            )
            found.differences += (f"{revision}, {difference}" for difference in _differences(revision, run))
        progress("Checking", done, len(revisions))
    return found


def _differences(revision: Revision, run: Submission) -> Iterator[str]:
    stored = {result.task_id: result for result in revision.results.all()}
    zeroed = set(Disqualification.objects.filter(run__revisions=revision).values_list("task", flat=True))
    # A revision has no values of an optional metric if the release that stored it did not read them.
    metric_names = [
        metric.name
        for metric in METRICS
        if not metric.is_optional
        or any(getattr(result, metric.name) is not None for result in stored.values())
    ]
    for task in sorted(stored.keys() | run.results.keys()):
        result, fresh = stored.get(task, Result()), run.results.get(task, TaskResult())
        score = _score(task, fresh, result)
        derived = {
            "score": 0.0 if score and task in zeroed else score,
            **{name: fresh.metrics.get(name) for name in metric_names},
        }
        for name, value in derived.items():
            if value != getattr(result, name):
                yield f"{task}: the stored {name} is {getattr(result, name)}, and the files give {value}."


def _score(task: str, fresh: TaskResult, stored: Result) -> float | None:
    if fresh.outcomes is None:
        return fresh.score
    # What was expected is fixed at import, so a test that came later is not absent.
    absent = fresh.outcomes.absent & (stored.outcomes.scope if stored.outcomes else -1)
    outcomes = Outcomes({**fresh.outcomes.bits, Status.ABSENT: absent}, fresh.outcomes.unlisted)
    return counting_for(task).tally(outcomes).score
