"""Checks a lens's rules against the tests that they are meant to weigh."""

from collections.abc import Sequence

from leaderboard.models import LensRule, Task
from leaderboard.queries.strikes import counted_tests_matching, pattern_matcher


def rules_matching_nothing(rules: Sequence[LensRule]) -> list[LensRule]:
    """Returns the rules whose patterns match no test that counts, on their own task or else on any."""
    unmatched_rules = list(rules)
    # Each task's tests are loaded at most once, and only while a rule that applies to it has no match.
    for task_id in Task.objects.values_list("id", flat=True):
        rules_for_task = [rule for rule in unmatched_rules if rule.task_id in (None, task_id)]
        if not rules_for_task:
            continue
        counted_tests = counted_tests_matching(task_id, lambda _test: True).get(task_id, [])
        for rule in rules_for_task:
            if any(map(pattern_matcher(rule.pattern), counted_tests)):
                unmatched_rules.remove(rule)
    return unmatched_rules
