"""Stored files are kept in S3 when LEADERBOARD_S3_BUCKET is set."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from storages.backends import s3


@contextmanager
def _raising_os_errors() -> Iterator[None]:
    try:
        yield
    except (BotoCoreError, ClientError) as error:
        raise OSError(errno.EIO, f"S3 failed ({error})") from None


class S3Storage(s3.S3Storage):  # type: ignore[misc]
    """Raises each failure of S3 as an OSError, so that callers handle it as they do a failing disk."""

    def __init__(self, **options: Any) -> None:
        # boto3's default timeouts and retries would hold a request for minutes.
        client_config = Config(
            connect_timeout=5, read_timeout=30, retries={"total_max_attempts": 3, "mode": "standard"}
        )
        super().__init__(client_config=client_config, **options)

    @_raising_os_errors()
    def check_bucket(self) -> None:
        """Raises unless the bucket answers. `exists` cannot tell a missing bucket from a missing file."""
        self.connection.meta.client.list_objects_v2(Bucket=self.bucket_name, MaxKeys=1)

    @_raising_os_errors()
    def exists(self, name: str) -> Any:
        return super().exists(name)

    @_raising_os_errors()
    def listdir(self, name: str) -> Any:
        return super().listdir(name)

    @_raising_os_errors()
    def get_modified_time(self, name: str) -> Any:
        return super().get_modified_time(name)

    @_raising_os_errors()
    def delete(self, name: str) -> None:
        super().delete(name)

    @_raising_os_errors()
    def _open(self, name: str, mode: str = "rb") -> Any:
        file = super()._open(name, mode)
        # The file is downloaded on first use. Using it here makes a failed download an OSError too.
        file.file.seek(0)
        return file

    @_raising_os_errors()
    def _save(self, name: str, content: Any) -> Any:
        return super()._save(name, content)
