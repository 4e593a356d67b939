"""Finds the tests that the rules of lenses match."""

from collections.abc import Collection, Sequence

from leaderboard.core import bitset
from leaderboard.core.patterns import match_patterns
from leaderboard.core.suite import Suite
from leaderboard.models import LensRule, PatternMatches, Task
from leaderboard.queries.analysis.tasks_across_runs import counting_rules_of_tasks
from leaderboard.queries.strikes import counted_unlisted_tests


def suite_matches(task_id: str, suite: Suite, patterns: Collection[str]) -> dict[str, int]:
    """Maps each pattern to the bitset of the suite's tests that it matches.

    A pattern whose matches are already stored in the task's `PatternMatches` row is not matched again.
    """
    stored = PatternMatches.objects.filter(task=task_id).first()
    bits_by_pattern = stored.bits_by_pattern if stored else {}
    new_patterns = [pattern for pattern in patterns if pattern not in bits_by_pattern]
    if new_patterns:
        bits_by_pattern |= match_patterns(new_patterns, suite.names)
    return {pattern: bits_by_pattern[pattern] for pattern in patterns}


def unlisted_matches(tests: Sequence[str], patterns: Collection[str]) -> dict[str, set[str]]:
    """Maps each pattern to the names in `tests` that it matches. A pattern that matches none is left out.

    `tests` are "unlisted" tests: some result has an outcome for them, but the task's suite lacks them.
    """
    if not tests:
        return {}
    return {
        pattern: {tests[position] for position in bitset.to_positions(bits)}
        for pattern, bits in match_patterns(patterns, tests).items()
        if bits
    }


def rules_matching_nothing(rules: Sequence[LensRule]) -> list[LensRule]:
    """Returns the rules whose patterns match no test that counts.

    A rule that names a task is checked against that task's tests, and any other rule against every task's.
    """
    unmatched_rules = list(rules)
    named_task_ids = {rule.task_id for rule in rules}
    tasks = Task.objects.all() if None in named_task_ids else Task.objects.filter(pk__in=named_task_ids)
    for task_id, counting in counting_rules_of_tasks(list(tasks.values_list("id", flat=True))):
        patterns = {rule.pattern for rule in unmatched_rules if rule.task_id in (None, task_id)}
        if not patterns:
            continue
        bits_by_pattern = suite_matches(task_id, counting.suite, patterns)
        uncounted_tests = bitset.from_positions(counting.reasons_to_ignore_by_position())
        matched_patterns = {pattern for pattern, bits in bits_by_pattern.items() if bits & ~uncounted_tests}
        if matched_patterns != patterns:
            unlisted_tests = counted_unlisted_tests(task_id, counting)
            matched_patterns.update(unlisted_matches(unlisted_tests, patterns - matched_patterns))
        unmatched_rules = [
            rule
            for rule in unmatched_rules
            if rule.task_id not in (None, task_id) or rule.pattern not in matched_patterns
        ]
    return unmatched_rules
