class LeaderboardError(Exception):
    """One or more problems that the user can mend, each a sentence that names its cause."""

    def __init__(self, *problems: str) -> None:
        super().__init__("\n".join(problems))
        self.problems = list(problems)


class RetryableError(LeaderboardError):
    """A fault of ours that may go away, so the job is tried again before it fails."""


class StorageError(LeaderboardError):
    """The disk or S3 failed, so the same request may work later."""
