"""Finds the runs of a table that are rollouts: repeated attempts by one configuration."""

from collections import defaultdict
from dataclasses import replace

from leaderboard.formats.submission import Submission
from leaderboard.formats.tables.splitting import Split


def link_rollouts(submissions: list[Submission], split: Split) -> None:
    """Sets `sibling_hashes` in the manifests of runs that differ only in their id and their rollout.

    Each such run gets the content hashes of the others, so that the import gives them all one configuration.
    `split` says which of the table's rows belong to each run. `submissions` must be in the same order as
    `split.rows_by_key`.
    """
    rollouts_by_group: dict[object, list[tuple[str, Submission]]] = defaultdict(list)
    for submission, rows in zip(submissions, split.rows_by_key.values(), strict=True):
        rollout_labels = {row.text("rollout") for row in rows}
        # A run whose rows have different values in the `rollout` column is not one rollout.
        if len(rollout_labels) > 1:
            continue
        # If the runs are told apart by `rollout` and by another column, such as `experiment`, only runs with
        # the same value in that other column are linked.
        other_labels = []
        if "rollout" in split.key_columns:
            other_labels = [rows[0].text(column) for column in split.key_columns if column != "rollout"]
        group = (replace(submission.manifest, submission_id=""), *other_labels)
        rollouts_by_group[group].append((rollout_labels.pop(), submission))

    for rollouts in rollouts_by_group.values():
        labels = {label for label, _ in rollouts}
        # If two runs have the same `rollout` value, the table tells them apart by some other column. They may
        # then not be repeats of one configuration, so no run of this group is linked.
        if len(labels) < len(rollouts):
            continue
        for _, submission in rollouts:
            sibling_hashes = tuple(other.content_hash for _, other in rollouts if other is not submission)
            submission.manifest = replace(submission.manifest, sibling_hashes=sibling_hashes)
