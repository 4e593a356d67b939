"""Hashes and compresses each static file when it is first asked for, so `collectstatic` is never needed."""

import gzip
import hashlib
import posixpath
from functools import lru_cache
from pathlib import Path
from typing import Any

from django.conf import settings
from django.contrib.staticfiles import finders
from django.contrib.staticfiles.storage import StaticFilesStorage
from django.core.files.base import ContentFile
from django.http import HttpRequest
from whitenoise.middleware import WhiteNoiseMiddleware

from leaderboard.project.storage import AtomicStorage

# The hash in a static file's name is as long as the one that Django's ManifestStaticFilesStorage writes.
_HASH_LENGTH = 12


@lru_cache(maxsize=1000)
def _hashed_name(name: str) -> str:
    """Returns `site.<hash of the content>.css` for `site.css`. A name that is not a file's stays as it is."""
    source_path = finders.find(name)
    if not source_path or not Path(source_path).is_file():
        return name
    content_hash = hashlib.sha256(Path(source_path).read_bytes()).hexdigest()
    stem, suffix = posixpath.splitext(name)
    return f"{stem}.{content_hash[:_HASH_LENGTH]}{suffix}"


class HashedStorage(StaticFilesStorage):
    """Makes the `static` template tag give hashed names."""

    def url(self, name: str | None) -> str:
        if name:
            name = _hashed_name(name)
        return super().url(name)


class StaticMiddleware(WhiteNoiseMiddleware):  # type: ignore[misc]
    """Serves a static file under its hashed name, such as `site.<hash>.css`.

    WhiteNoise knows only the plain names at first, so the first request for a hashed name registers it.
    WhiteNoise recognises the hash in the name, and lets browsers keep that file for ever.
    """

    def __call__(self, request: HttpRequest) -> Any:
        url = request.path_info
        if url.startswith(self.static_prefix) and url not in self.files:
            self._add_if_hashed(url)
        return super().__call__(request)

    def _add_if_hashed(self, url: str) -> None:
        url_without_hash = self.get_name_without_hash(url)
        if url_without_hash not in self.files:
            return
        name = url_without_hash.removeprefix(self.static_prefix)
        if url == self.static_prefix + _hashed_name(name):
            self.add_file_to_dictionary(url, _copy_with_gzip(name))


def _copy_with_gzip(name: str) -> str:
    """Copies a static file to the home folder, with a .gz beside it for WhiteNoise. Returns the path."""
    source_path = str(finders.find(name))
    copies = AtomicStorage(location=settings.LEADERBOARD_HOME / "static")
    try:
        copy_name = _hashed_name(name)
        if not copies.exists(copy_name):
            content = Path(source_path).read_bytes()
            # The .gz is written first, so that a copy that exists always has one.
            copies.save(f"{copy_name}.gz", ContentFile(gzip.compress(content, mtime=0)))
            copies.save(copy_name, ContentFile(content))
    except OSError:
        # On a full disk the file is served from where it is installed, and compressed for each request.
        return source_path
    return copies.path(copy_name)
