"""Reads a solution's archive from storage. API keys are masked in every path and text that it returns."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from leaderboard.core.display import shortened
from leaderboard.core.errors import LostFileError
from leaderboard.core.names import one_line
from leaderboard.formats.secrets import without_api_keys, without_keys_or_control_codes
from leaderboard.formats.solution_shape import ListedFile, SolutionListing, SolutionShape
from leaderboard.formats.solutions import SolutionFile, UnreadableSolutionError, read_solution
from leaderboard.models import blobs
from leaderboard.queries.lookups import NotFoundError

_MAX_PATH_LENGTH_IN_ERROR = 200


@dataclass(frozen=True)
class StoredSolution:
    """A solution's list of files. Their text is streamed from storage whenever it is asked for."""

    digest: str
    files: list[ListedFile]
    shape: SolutionShape
    # If all of the archive's files are inside one folder, such as `workspace/`, this is it. Else it is "".
    wrapper_folder: str

    def find_file(self, path: str) -> ListedFile:
        """Returns the file that has this path in the archive."""
        for file in self.files:
            if file.path == path:
                return file
        quoted_path = shortened(one_line(path), _MAX_PATH_LENGTH_IN_ERROR)
        raise NotFoundError(f"This solution has no file “{quoted_path}”.")

    def lines_of(self, file: ListedFile) -> list[str] | None:
        """Returns the lines of a file, or None if it is not text or is too large."""
        if not file.is_readable_text:
            return None
        _, lines = next(self.read_lines([file]))
        return lines

    def read_lines(self, files: Collection[ListedFile]) -> Iterator[tuple[ListedFile, list[str]]]:
        """Yields each of these text files with its lines, in one pass and in the archive's order."""
        unread_by_path = {file.path: file for file in files}
        copies_seen: Counter[str] = Counter()
        entries = _stream_entries(self.digest)
        while unread_by_path:
            entry = next(entries)
            file = unread_by_path.get(entry.path)
            copies_seen[entry.path] += 1
            # An archive may hold a path several times. The last copy is used, as unpacking would leave it.
            if file and copies_seen[file.path] == file.copies:
                del unread_by_path[file.path]
                yield file, _split_lines(without_keys_or_control_codes(entry.text or ""))


# Blobs never change, so caching is safe. It saves listing the archive again for each file that is opened.
@lru_cache(maxsize=4)
def stored_solution(digest: str) -> StoredSolution:
    listing = SolutionListing(_stream_entries(digest))
    return StoredSolution(
        digest=digest, files=listing.files(), shape=listing.shape(), wrapper_folder=listing.wrapper_folder()
    )


def _stream_entries(digest: str) -> Iterator[SolutionFile]:
    try:
        for entry in read_solution(blobs.chunks(digest)):
            yield replace(
                entry, path=without_api_keys(entry.path), link_target=without_api_keys(entry.link_target)
            )
    except LostFileError as error:
        raise NotFoundError(f"This solution is {error.fault} in storage.") from None
    except UnreadableSolutionError as error:
        raise NotFoundError(f"This solution cannot be shown. {error}") from None


def _split_lines(text: str) -> list[str]:
    # str.splitlines is not used, because it also splits at other characters, and line numbers would then
    # differ from an editor's.
    return text.removesuffix("\n").split("\n") if text else []
