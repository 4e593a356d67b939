"""Saving and deleting lenses, which are other ways to weigh tests."""

from collections.abc import Sequence

from leaderboard.actions.transactions import bump_data_version, write_transaction
from leaderboard.models import Lens, LensRule


def save_lens(lens: Lens, rules: Sequence[LensRule]) -> None:
    """Saves the lens with these rules, in this order, in place of the rules that it had."""
    with write_transaction():
        lens.save()
        # Rules are ordered by their ids, so all of them are made anew.
        lens.rules.all().delete()
        LensRule.objects.bulk_create(
            LensRule(lens=lens, task=rule.task, pattern=rule.pattern, weight=rule.weight) for rule in rules
        )
        bump_data_version()


def delete_lens(lens: Lens) -> None:
    with write_transaction():
        lens.delete()
        bump_data_version()
