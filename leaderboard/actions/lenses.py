"""Saves and deletes lenses, which are other ways to weigh tests."""

from collections import defaultdict
from collections.abc import Sequence

from leaderboard.actions.transactions import bump_data_version, write_transaction
from leaderboard.formats.packing import pack_matches
from leaderboard.models import Lens, LensRule, PatternMatches, Task, TaskSuite
from leaderboard.queries.analysis.lens_rules import suite_matches


def save_lens(lens: Lens, rules: Sequence[LensRule]) -> None:
    """Saves the lens with these rules, in this order, in place of the rules that it had."""
    with write_transaction():
        lens.save()
        # Rules are ordered by their ids, so all of them are made anew.
        lens.rules.all().delete()
        LensRule.objects.bulk_create(
            LensRule(lens=lens, task_id=rule.task_id, pattern=rule.pattern, weight=rule.weight)
            for rule in rules
        )
        store_pattern_matches()
        bump_data_version()


def delete_lens(lens: Lens) -> None:
    with write_transaction():
        lens.delete()
        store_pattern_matches()
        bump_data_version()


def store_pattern_matches() -> None:
    """Stores which tests of each task match each pattern in the lenses' rules.

    A pattern that is already stored for a task is not matched against its tests again.
    """
    # The key None holds the patterns of the rules that apply to every task.
    patterns_by_task: dict[str | None, set[str]] = defaultdict(set)
    for task_id, pattern in LensRule.objects.values_list("task", "pattern"):
        patterns_by_task[task_id].add(pattern)
    stored_by_task = PatternMatches.objects.in_bulk()
    for task_id in Task.objects.values_list("id", flat=True):
        patterns = patterns_by_task[task_id] | patterns_by_task[None]
        stored_matches = stored_by_task.get(task_id)
        stored_patterns = set(stored_matches.bits_by_pattern) if stored_matches else set()
        if patterns != stored_patterns:
            matches = suite_matches(task_id, TaskSuite.objects.get(pk=task_id).suite, patterns)
            PatternMatches(task_id=task_id, packed=pack_matches(matches)).save()
