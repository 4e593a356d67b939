"""Times a lens of 200 wildcard rules, beside a lens of one, on 30 simulated runs."""

import re
import time
from collections import Counter
from functools import partial

from django.test import Client

from benchmarks.measuring import median_pair, report, seconds_taken
from leaderboard.actions.lenses import save_lens
from leaderboard.importing.simulation import simulate
from leaderboard.models import Lens, LensRule, TaskSuite
from leaderboard.queries.analysis.lens_rules import rules_matching_nothing
from tests.support import site

RUNS = 30
RULES = 200


def common_words():
    """Returns the words that the most tasks have in their tests' names."""
    task_counts = Counter()
    for task_suite in TaskSuite.objects.all():
        names = " ".join(task_suite.suite.names)
        task_counts.update(sorted(set(re.findall(r"_([a-z]{4,})", names))))
    return [word for word, _ in task_counts.most_common(RULES)]


def save(slug, words):
    # Each rule has a weight of its own, which is the most work for a lens.
    rules = [LensRule(pattern=f"*test*_{word}*", weight=2 + number / 10) for number, word in enumerate(words)]
    save_lens(Lens(slug=slug, name=slug), rules)
    assert not rules_matching_nothing(rules)


def time_uncached(slug):
    site.clear_caches()

    def get():
        response = Client(headers={"Host": "localhost"}).get(f"/boards/sample/lenses/{slug}/")
        assert response.status_code == 200

    return seconds_taken(get)


def main(scratch):
    simulate(RUNS)
    words = common_words()
    save("one", words[:1])
    start = time.process_time()
    save("many", words)
    print(f"     Saving the lens, which matches its rules, took {time.process_time() - start:.1f} s of CPU.")

    many_seconds, one_seconds = median_pair(
        partial(time_uncached, "many"), partial(time_uncached, "one"), rounds=7
    )
    times = f"One rule {one_seconds * 1000:.0f} ms, {RULES} rules {many_seconds * 1000:.0f} ms"
    report(f"{times}, ratio", many_seconds / one_seconds, at_most=2)
