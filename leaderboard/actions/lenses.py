from collections.abc import Sequence

from leaderboard.actions.transactions import bump_data_version, write_transaction
from leaderboard.models import Lens, LensRule


def save_lens(lens: Lens, rules: Sequence[LensRule]) -> None:
    """With these rules, in this order, in place of those that it had."""
    with write_transaction():
        lens.save()
        lens.rules.all().delete()
        LensRule.objects.bulk_create(
            LensRule(lens=lens, task=r.task, pattern=r.pattern, weight=r.weight) for r in rules
        )
        bump_data_version()


def delete_lens(lens: Lens) -> None:
    with write_transaction():
        lens.delete()
        bump_data_version()
