"""The corrections that an exported run brings with it."""

from collections import defaultdict

from leaderboard.actions.runs import disqualify
from leaderboard.actions.strikes import strike
from leaderboard.core.display import first_few, plural
from leaderboard.formats.corrections import Corrections
from leaderboard.formats.import_options import ImportOptions
from leaderboard.models import Result, Run, Strike
from leaderboard.queries.strikes import known_tests


def apply_corrections(run: Run, corrections: Corrections, options: ImportOptions) -> list[str]:
    """Returns warnings that say what was done."""
    scored = set(run.revision.results.exclude(score=None).values_list("task", flat=True))
    known = set(run.disqualifications.values_list("task", flat=True))
    warnings = []
    if tasks := sorted(scored.intersection(corrections.disqualifications) - known):
        warnings.append(f"The files disqualify this run on {first_few(tasks)}.")
    for task in tasks:
        disqualify(run, task, corrections.disqualifications[task])
    new = {
        task: _not_struck(task, corrections.strikes[task])
        for task in scored.intersection(corrections.strikes)
    }
    return warnings + _strikes(run, {task: tests for task, tests in new.items() if tests}, options)


def _not_struck(task: str, tests: dict[str, str]) -> dict[str, str]:
    wanted = known_tests(task) - set(Strike.objects.active().filter(task=task).values_list("test", flat=True))
    return {test: reason for test, reason in tests.items() if test in wanted}


def _strikes(run: Run, new: dict[str, dict[str, str]], options: ImportOptions) -> list[str]:
    if not new:
        return []
    what = f"The files carry {plural(sum(map(len, new.values())), 'strike')} on {first_few(sorted(new))}"
    if options.strikes == "ignore":
        return [f"{what}, left out as asked."]
    if options.strikes != "apply" and (not run.board.public or _contested(run, list(new))):
        return [
            f"{what}, left out because a strike applies to every run, and other results or decisions here "
            "would change. To make them, ask for it (--strikes apply)."
        ]
    for task, tests in sorted(new.items()):
        by_reason = defaultdict(list)
        for test, reason in tests.items():
            by_reason[reason].append(test)
        for reason, names in by_reason.items():
            strike({task: names}, reason)
    return [
        f"{what}. They raise or lower this run's score, and apply to the whole site. "
        "Unless you trust the sender, leave them out (--strikes ignore), or undo them."
    ]


def _contested(run: Run, tasks: list[str]) -> bool:
    others = Run.objects.filter(board__simulated=False).exclude(pk=run.pk).values("revision")
    return (
        Result.objects.filter(revision__in=others, task__in=tasks).exclude(packed=None).exists()
        or Strike.objects.filter(task__in=tasks, local=False).exists()
    )
