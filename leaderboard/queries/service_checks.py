"""Checks that this host reaches the site's broker, cache and storage, so that a wrong setting shows early."""

from collections.abc import Callable

from django.core.cache import cache
from django.core.files.storage import default_storage

from leaderboard.core.names import one_line, without_credentials
from leaderboard.models import Revision, blobs


def _check_broker() -> None:
    # The import is here because Celery is slow to load, and most commands never need it.
    from leaderboard.project.celery import app

    with app.connection_for_write() as connection:
        connection.ensure_connection(max_retries=0)


def _check_cache() -> None:
    # The site's Redis cache backend swallows connection errors in `get` and `set`, but not in `has_key`.
    cache.has_key("probe")


def _check_storage() -> None:
    # Only the S3 storage has a bucket.
    if hasattr(default_storage, "check_bucket"):
        default_storage.check_bucket()
    newest_file_list = Revision.objects.exclude(files_blob="").values_list("files_blob", flat=True).first()
    if newest_file_list and not blobs.exists(newest_file_list):
        raise FileNotFoundError("The newest import's files are not there. Every host needs the same storage.")


_CHECK_BY_SERVICE: dict[str, Callable[[], None]] = {
    "The broker (CELERY_BROKER_URL)": _check_broker,
    "The cache (LEADERBOARD_CACHE_URL)": _check_cache,
    "The storage (LEADERBOARD_S3_BUCKET, or else LEADERBOARD_HOME)": _check_storage,
}


def service_problems() -> list[str]:
    """Returns a sentence for each service that is not usable."""
    problems = []
    for service, check in _CHECK_BY_SERVICE.items():
        try:
            check()
        except Exception as error:
            # An OSError's `strerror` is its message without the error number.
            cause = getattr(error, "strerror", None) or str(error)
            problems.append(f"{service} is not usable: {without_credentials(one_line(cause))}")
    return problems
