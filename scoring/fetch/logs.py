"""Downloads the eval.log.json files for which a run has only a URL. A failed download is skipped."""

from dataclasses import dataclass, field
from functools import partial

from leaderboard.core.display import plural
from leaderboard.core.errors import LeaderboardError, RetryableError
from leaderboard.formats import layout
from leaderboard.formats.bundle import Bundle, Progress
from leaderboard.formats.limits import LimitError
from leaderboard.formats.optional_files import holds_lfs_pointer
from leaderboard.formats.task_files import file_chunks
from scoring.fetch.download import ServerBusyError
from scoring.fetch.sources import FileSource, find_source

# If a server is down, each request to it may take a minute to fail. The fetch therefore stops after this many
# retryable errors in a row.
_MAX_SERVER_FAULTS_IN_A_ROW = 5
_MAX_LISTED_FAILURES = 10


@dataclass(kw_only=True)
class UnfetchedLogs:
    """The logs that a fetch failed to download, or never asked for."""

    error_by_name: dict[str, LeaderboardError] = field(default_factory=dict)
    # This many logs were never asked for, because their server was down or had asked us to wait.
    untried_count: int = 0

    @property
    def count(self) -> int:
        return len(self.error_by_name) + self.untried_count

    @property
    def messages(self) -> list[str]:
        """A line that counts the logs, and lines that say why they were left out."""
        if not self.count:
            return []
        failures = [f"{name}: {error}" for name, error in self.error_by_name.items()]
        lines = [f"{plural(self.count, 'log')} could not be fetched. Fetch again to ask for what is missing."]
        # The last failures are listed, because the very last one says why the fetch stopped early.
        lines += failures[-_MAX_LISTED_FAILURES:]
        if self.untried_count:
            lines.append(f"After that, {plural(self.untried_count, 'log')} went untried.")
        return lines

    def as_error(self) -> LeaderboardError:
        """Returns the error for a fetch that got nothing. It is retryable if a prompt retry may help."""
        errors = self.error_by_name.values()
        must_wait = any(isinstance(error, ServerBusyError) for error in errors)
        if not must_wait and any(isinstance(error, RetryableError) for error in errors):
            return RetryableError(*self.messages)
        return LeaderboardError(*self.messages)


def add_missing_logs(bundle: Bundle, progress: Progress) -> UnfetchedLogs:
    """Adds to the bundle each eval.log.json for which it has only an address, and returns what failed."""
    sources = _sources_of_missing_logs(bundle)
    unfetched = UnfetchedLogs()
    faults_in_a_row = 0
    for done_count, source in enumerate(sources):
        if source.problem:
            unfetched.error_by_name[source.name] = LeaderboardError(source.problem)
            continue
        show_progress = partial(progress, "Fetching logs", done_count, len(sources))
        show_progress()
        try:
            log_file = source.download_to(
                bundle.scratch / "log", max_bytes=bundle.limits.upload_bytes, raise_if_cancelled=show_progress
            )
        except LeaderboardError as error:
            unfetched.error_by_name[source.name] = error
            faults_in_a_row = faults_in_a_row + 1 if isinstance(error, RetryableError) else 0
            if isinstance(error, ServerBusyError) or faults_in_a_row == _MAX_SERVER_FAULTS_IN_A_ROW:
                unfetched.untried_count = len(sources) - done_count - 1
                break
            continue
        faults_in_a_row = 0
        bundle.add(source.name, file_chunks(log_file))
        total_bytes = sum(blob.size for blob in bundle.files.values())
        if total_bytes > bundle.limits.unpacked_bytes:
            raise LimitError("The run's files are too large together.", "UNPACKED_BYTES")
    return unfetched


def _sources_of_missing_logs(bundle: Bundle) -> list[FileSource]:
    sources = []
    for eval_name, _ in layout.eval_files(bundle.files):
        log_name = layout.log_file(eval_name)
        # A Git LFS pointer is a stub in place of the real log, which can be fetched if a .url file names it.
        can_replace_lfs_pointer = f"{log_name}.url" in bundle.files and holds_lfs_pointer(bundle, log_name)
        if log_name in bundle.files and not can_replace_lfs_pointer:
            continue
        source = find_source(bundle, log_name)
        if source:
            sources.append(source)
    return sources
