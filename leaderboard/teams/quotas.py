"""Counts what each team uses, and refuses what would exceed one of its quotas.

The `check_` functions only read, so a view can call them before it receives a large body. `spend` and
`reserve_storage` check again under the write lock, so two requests at once cannot both take the last of a
quota.
"""

import math
from dataclasses import dataclass
from datetime import UTC, timedelta

from django.db.models import Exists, OuterRef, QuerySet, Sum
from django.utils import timezone

from leaderboard.actions.transactions import write_transaction
from leaderboard.core.display import plural, size
from leaderboard.core.errors import NotAllowedError, QuotaError
from leaderboard.models import Job, QuotaUse, SiteQuotas, StorageUse, Team, TeamQuotas, Upload, UploadPart

Kind = QuotaUse.Kind

# Each use of a daily quota, such as an upload, counts for this long. So quotas do not reset at midnight.
_DAY = timedelta(hours=24)
_MEGABYTE = 2**20
# When a file exceeds the storage quota, the error lists this many of the team's largest files.
_LARGEST_FILES_LISTED = 3


@dataclass(frozen=True, kw_only=True)
class Allowance:
    """One quota and how much of it a team has used: in bytes for storage, and in uses for a daily quota."""

    limit: int
    used: int

    @property
    def remaining(self) -> int:
        # An admin may lower a limit below what is already used.
        return max(self.limit - self.used, 0)


def limit_of(team: Team, name: str) -> int:
    """Returns the limit called `name`, such as "megabytes": the team's own if set, or else the site's."""
    own_limit = TeamQuotas.objects.filter(team=team).values_list(name, flat=True).first()
    return int(getattr(SiteQuotas.current(), name) if own_limit is None else own_limit)


def daily_allowance(team: Team, kind: QuotaUse.Kind, task_id: str = "") -> Allowance:
    """Counts the uses of the last 24 hours. Pass `task_id` only for feedback, whose quota is per task."""
    return Allowance(limit=limit_of(team, kind.value), used=_recent_uses(team, kind, task_id).count())


def storage_allowance(team: Team) -> Allowance:
    stored_bytes = _unpublished_files(team).aggregate(total=Sum("size", default=0))["total"]
    return Allowance(limit=limit_of(team, "megabytes") * _MEGABYTE, used=stored_bytes)


def check_limit_is_not_zero(team: Team, kind: QuotaUse.Kind) -> None:
    if limit_of(team, kind.value) == 0:
        raise NotAllowedError(f"Your team is allowed no {kind.label}s. An admin of this site can allow them.")


def check_daily_quota(team: Team, kind: QuotaUse.Kind, task_id: str = "") -> None:
    """Raises if the team has used up its daily quota of this kind. The error says when to try again."""
    check_limit_is_not_zero(team, kind)
    limit = limit_of(team, kind.value)
    newest_first = _recent_uses(team, kind, task_id).order_by("-created")
    # With a limit of 5, say, this is the fifth newest use. The team may go on once it is a day old.
    use_at_limit = newest_first[limit - 1 :].first()
    if use_at_limit is None:
        return
    free_at = use_at_limit.created + _DAY
    # The message shows no seconds, so it names the next whole minute.
    shown_time = (free_at + timedelta(minutes=1)).astimezone(UTC)
    for_task = f" for {task_id}" if task_id else ""
    raise QuotaError(
        f"Your team has used its quota of {plural(limit, kind.label)}{for_task} in 24 hours. "
        f"Try again at {shown_time:%H:%M} UTC on {shown_time:%Y-%m-%d}.",
        wait_seconds=max(math.ceil((free_at - timezone.now()).total_seconds()), 1),
    )


def check_storage_quota(team: Team, size_in_bytes: int) -> None:
    """Raises unless the team has room for a file of this size. The error says what to discard."""
    allowance = storage_allowance(team)
    if size_in_bytes <= allowance.remaining:
        return
    if size_in_bytes > allowance.limit:
        raise QuotaError(
            f"The file is larger than the {size(allowance.limit)} that your team may store. "
            "An admin of this site can raise that quota."
        )
    excess = allowance.used + size_in_bytes - allowance.limit
    largest_files = _unpublished_files(team).order_by("-size", "id")[:_LARGEST_FILES_LISTED]
    listed_files = ", ".join(f"{file.name} ({size(file.size)})" for file in largest_files)
    raise QuotaError(
        f"Your team stores {size(allowance.used)} of its {size(allowance.limit)}, so this file does not fit. "
        f"Discard uploads or evaluations of about {size(excess)}, and try again. The largest: {listed_files}."
    )


def spend(team: Team, kind: QuotaUse.Kind, *, job: Job | None, task_id: str = "") -> None:
    """Records one use of the team's daily quota of this kind, or raises if none is left.

    Call it in the transaction that queues the job.
    """
    with write_transaction():
        check_daily_quota(team, kind, task_id)
        QuotaUse.objects.create(team=team, kind=kind, job=job, task_id=task_id)


def reserve_storage(team: Team, *, name: str, size_in_bytes: int, kept_by: Upload | Job) -> None:
    """Counts a file against the team's storage quota, or raises if it does not fit.

    `kept_by` is the upload or the job that the file belongs to. Deleting it frees the space.
    """
    keeper = {"upload": kept_by} if isinstance(kept_by, Upload) else {"job": kept_by}
    with write_transaction():
        check_storage_quota(team, size_in_bytes)
        StorageUse.objects.create(team=team, name=name, size=size_in_bytes, **keeper)


def _recent_uses(team: Team, kind: QuotaUse.Kind, task_id: str) -> QuerySet[QuotaUse]:
    return QuotaUse.objects.filter(team=team, kind=kind, task_id=task_id, created__gt=timezone.now() - _DAY)


def _unpublished_files(team: Team) -> QuerySet[StorageUse]:
    """Returns the team's files, without those whose runs are all published and so have become the site's."""
    parts = UploadPart.objects.filter(upload=OuterRef("upload"))
    has_drafts = Exists(parts.exclude(draft=None))
    return StorageUse.objects.filter(has_drafts | ~Exists(parts), team=team)
