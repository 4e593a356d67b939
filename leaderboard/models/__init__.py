"""Defines the database tables. QuerySet methods such as `visible_to` decide who may see which rows."""

from leaderboard.models.analyses import FileAnalysis, StoredCommand
from leaderboard.models.boards import Board, PackedBoard, Ranks
from leaderboard.models.conduct import ConductVerdict, StoredFinding
from leaderboard.models.configurations import Configuration
from leaderboard.models.corrections import Disqualification, Strike
from leaderboard.models.events import Event, StrikeDetail
from leaderboard.models.jobs import Job
from leaderboard.models.lenses import Lens, LensRule, PatternMatches
from leaderboard.models.quotas import QuotaUse, SiteQuotas, StorageUse, TeamQuotas
from leaderboard.models.registry import SyncedEntry
from leaderboard.models.results import Flag, Result
from leaderboard.models.revisions import Headline, Revision
from leaderboard.models.runs import FormerRunId, Run
from leaderboard.models.share_links import ShareLink
from leaderboard.models.site import FileReference, SiteState, Tombstone
from leaderboard.models.snapshots import Snapshot, SnapshotRun
from leaderboard.models.spent_forms import SpentForm
from leaderboard.models.submissions import PublicationRequest, UploadedRun
from leaderboard.models.tasks import Task, TaskSuite
from leaderboard.models.teams import Membership, Team
from leaderboard.models.uploads import Upload, UploadPart
from leaderboard.models.workers import Worker

__all__ = [
    "Board",
    "ConductVerdict",
    "Configuration",
    "Disqualification",
    "Event",
    "FileAnalysis",
    "FileReference",
    "Flag",
    "FormerRunId",
    "Headline",
    "Job",
    "Lens",
    "LensRule",
    "Membership",
    "PackedBoard",
    "PatternMatches",
    "PublicationRequest",
    "QuotaUse",
    "Ranks",
    "Result",
    "Revision",
    "Run",
    "ShareLink",
    "SiteQuotas",
    "SiteState",
    "Snapshot",
    "SnapshotRun",
    "SpentForm",
    "StorageUse",
    "StoredCommand",
    "StoredFinding",
    "Strike",
    "StrikeDetail",
    "SyncedEntry",
    "Task",
    "TaskSuite",
    "Team",
    "TeamQuotas",
    "Tombstone",
    "Upload",
    "UploadPart",
    "UploadedRun",
    "Worker",
]
