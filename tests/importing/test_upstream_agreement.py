"""On complete results, our task scores are programbench's own."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from programbench import submission as upstream

from leaderboard.actions.strikes import strike, unstrike
from leaderboard.formats.import_options import ImportOptions
from leaderboard.importing.local_files import import_results
from leaderboard.models import Run, Task
from tests.support import files, site
from tests.support.upstream import upstream_instance

STATUSES = ["passed", "skipped", "failure", "error", "system_error", "not_run"]


@pytest.mark.django_db
@pytest.mark.sqlite_only
@given(
    pick=st.integers(0, 79),
    seed=st.integers(),
    pass_share=st.sampled_from([0, 0.3, 0.96, 1]),
    extras=st.integers(0, 9),
)
def test_task_scores_equal_upstreams(tmp_path_factory, pick, seed, pass_share, extras):
    # Each import and strike would otherwise rank the published rows again.
    Run.objects.exclude(pk="run").update(withdrawn=True)
    task = Task.objects.order_by("test_count", "id")[pick].id
    chance, suite = random.Random(seed), files.suite(task)
    branches = [*sorted(suite.branches), "unknown-branch"]
    tests = suite.names + chance.choices(suite.names, k=extras)
    tests += [f"{chance.choice(branches)}/extra/é[{n}]" for n in range(extras)]
    chance.shuffle(tests)
    records = [
        (test, "passed" if chance.random() < pass_share else chance.choice(STATUSES)) for test in tests
    ]
    content = files.evaluation(records, test_branches=branches)
    folder = files.run_folder(tmp_path_factory.mktemp("generated") / "run", {task: content})
    path = folder / task / f"{task}.eval.json"

    import_results(folder, ImportOptions(replace=True))
    assert site.result(task=task).score == upstream.score_instance(path, upstream_instance(task))

    struck = chance.sample(files.counted(task), extras)
    strike({task: struck}, "Generated.")
    passes = upstream.test_results_map(path, upstream_instance(task))
    assert site.result(task=task).score == upstream.score_from_tests(passes, set(struck))
    unstrike({task: struck}, "Generated.")
