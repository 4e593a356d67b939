"""Records what a sync of the registry did, and writes the lines that tell an admin about it."""

from dataclasses import dataclass, field


@dataclass
class SyncReport:
    imported: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    # The sync leaves alone the valid entries that it chooses not to import, and the runs that it chooses not
    # to withdraw although their entries are gone. Each id maps to the reason.
    reasons_left_alone: dict[str, str] = field(default_factory=dict)
    # `skipped` has the entries that could not be imported. Each id maps to what is wrong with the entry.
    skipped: dict[str, str] = field(default_factory=dict)
    # Each renamed entry's old id maps to its new one.
    renamed: dict[str, str] = field(default_factory=dict)
    withdrawn: list[str] = field(default_factory=list)
    # These runs had been withdrawn, and are public again because their entries are back in the registry.
    reinstated: list[str] = field(default_factory=list)
    # These count the tests that the registry added to its strikes, and removed from them.
    struck_count: int = 0
    unstruck_count: int = 0
    warnings: list[str] = field(default_factory=list)

    @property
    def summary(self) -> str:
        counts = [
            f"{len(self.imported)} imported",
            f"{len(self.unchanged)} unchanged",
            f"{len(self.reasons_left_alone)} left as they are",
            f"{len(self.skipped)} skipped",
        ]
        rare_changes = {"renamed": self.renamed, "withdrawn": self.withdrawn, "reinstated": self.reinstated}
        counts += [f"{len(run_ids)} {label}" for label, run_ids in rare_changes.items() if run_ids]
        return f"{', '.join(counts)}. Strikes: {self.struck_count:,} added, {self.unstruck_count:,} removed."

    @property
    def lines(self) -> list[str]:
        return [
            *(f"Renamed {old_id} to {new_id}" for old_id, new_id in self.renamed.items()),
            *(f"Reinstated {run_id}. The registry has it again." for run_id in self.reinstated),
            *(f"Imported {run_id}" for run_id in self.imported),
            *(f"Withdrew {run_id}. The registry no longer has it." for run_id in self.withdrawn),
            *(f"Left {run_id} as it is. {reason}" for run_id, reason in self.reasons_left_alone.items()),
            *(f"Skipped {run_id}. {reason}" for run_id, reason in self.skipped.items()),
            *(f"Warning: {warning}" for warning in self.warnings),
            self.summary,
        ]
