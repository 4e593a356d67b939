"""Where a run keeps its bulk: behind `.url` stubs, and in the repository that pointer.yaml names."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from django.conf import settings

from leaderboard.core.display import first_few
from leaderboard.core.errors import LeaderboardError
from leaderboard.formats import layout
from leaderboard.formats.bundle import Bundle, Progress, unpack
from leaderboard.formats.manifest import Manifest
from leaderboard.formats.text import as_utf8, refuse_lfs_pointer
from scoring.fetch.download import download

SOLUTION = "submission.tar.gz"
_REFERENCE = "submission.ref.yaml"
_FORMS = (SOLUTION, f"{SOLUTION}.url", _REFERENCE)


@dataclass(frozen=True)
class Source:
    """A file that is stored, or at an address, or that cannot be had."""

    name: str
    blob: str = ""
    url: str = ""
    sha256: str = ""
    problem: str = ""

    def download_to(self, target: Path, limit: int, tick: Callable[[], None]) -> Path:
        digest = download(self.url, target, settings.LEADERBOARD_FETCH_ORIGINS, limit, tick)
        if self.sha256 not in ("", digest):
            raise LeaderboardError(
                f"{self.name} does not match its .sha256, so it is not what was submitted."
            )
        return target


def source_of(bundle: Bundle, name: str) -> Source | None:
    try:
        sha256 = _first_word(bundle, f"{name}.sha256").lower()
        if f"{name}.sha256" in bundle.files and not re.fullmatch("[0-9a-f]{64}", sha256):
            raise LeaderboardError(f"{name}.sha256 does not hold a SHA-256 hash.")
        if (blob := bundle.files.get(name)) is None:
            return (
                Source(name, url=url, sha256=sha256) if (url := _first_word(bundle, f"{name}.url")) else None
            )
        if blob.size < 1024:
            refuse_lfs_pointer(bundle.read(name), name)
        if sha256 not in ("", blob.digest):
            raise LeaderboardError(f"{name} does not match its .sha256, so it is not what was submitted.")
    except LeaderboardError as error:
        return Source(name, problem=str(error))
    return Source(name, blob=blob.digest)


def _first_word(bundle: Bundle, name: str) -> str:
    if name not in bundle.files:
        return ""
    if bundle.files[name].size > 2**13:
        raise LeaderboardError(f"{name} is too large to be an address or a hash.")
    return next(iter(as_utf8(bundle.read(name), name).decode().split()), "")


def solution_of(bundle: Bundle, task: str) -> Source | None:
    if (source := source_of(bundle, f"{task}/{SOLUTION}")) is None and f"{task}/{_REFERENCE}" in bundle.files:
        problem = f"{task}/{_REFERENCE} is refused: it names a git branch, which can change. Send {SOLUTION}."
        return Source(f"{task}/{_REFERENCE}", problem=problem)
    return source


def solutions_folder(bundle: Bundle) -> tuple[Bundle, list[str]]:
    """The run's folder, and the tasks that have a solution in it."""
    paths = [path for path in map(PurePosixPath, bundle.files) if path.name in _FORMS and len(path.parts) > 1]
    if len(homes := sorted({str(path.parent.parent) for path in paths})) > 1:
        raise LeaderboardError(
            f"{bundle.name} holds several runs ({first_few(homes)}). Evaluate them one at a time."
        )
    if not homes:
        raise LeaderboardError(
            f"{bundle.name} has no solutions. Expected a folder for each task, with its {SOLUTION}."
        )
    return bundle.below("" if homes == ["."] else f"{homes[0]}/"), sorted(
        {path.parent.name for path in paths}
    )


def run_files(bundle: Bundle) -> Bundle:
    """Without any wrapper folders."""
    return bundle.below(layout.run_folder(bundle.files, bundle.name) or "")


def with_repository(bundle: Bundle, about: Manifest, progress: Progress) -> Bundle:
    """Adds the repository's files at its commit. The entry's own, which hold its claims, stay as they are."""
    if not re.fullmatch("[0-9a-f]{7,64}", about.source_commit):
        raise LeaderboardError("Its pointer.yaml names no commit, so there is nothing fixed to fetch.")
    url = f"{about.source_url.rstrip('/').removesuffix('.git')}/archive/{about.source_commit}.tar.gz"
    archive, limits = bundle.scratch / "repository.tar.gz", bundle.limits
    download(
        url,
        archive,
        settings.LEADERBOARD_FETCH_ORIGINS,
        limits.upload_bytes,
        lambda: progress("Fetching", 0, None),
    )
    fetched = run_files(unpack(archive, "Its repository", bundle.scratch, limits, progress))
    archive.unlink()
    bundle.files.update({name: blob for name, blob in fetched.files.items() if name not in bundle.files})
    return bundle
