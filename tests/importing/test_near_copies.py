"""A run whose task scores are nearly another's is warned of at import, and flagged."""

import random
from unittest.mock import patch

import pytest

from leaderboard.actions.runs import delete_run, reinstate, withdraw
from leaderboard.core.flags import FlagCode
from leaderboard.importing.registry import sync_registry
from leaderboard.importing.simulation import simulate
from leaderboard.maintenance.setup import bring_site_up_to_date
from leaderboard.models import Flag, Run, SiteState
from leaderboard.queries import near_copies
from tests.maintenance.test_rereading import upgrade
from tests.support import files, site
from tests.support.real import RUN

pytestmark = pytest.mark.django_db


def random_scores(seed, low=0.1, high=0.9, tasks=40):
    generator = random.Random(seed)
    return {task: generator.uniform(low, high) for task in files.all_tasks()[:tasks]}


def rounded(scores):
    return {task: round(score, 2) for task, score in scores.items()}


def import_scores(tmp_path, run_id, scores, **options):
    folder = files.run_folder(tmp_path / run_id, about=files.manifest(run_id, model=run_id), score=scores)
    return site.import_warnings(folder, **options)


def test_a_rounded_copy_is_flagged_for_as_long_as_the_original_is_public(tmp_path):
    import_scores(tmp_path, "original", random_scores(1))
    assert import_scores(tmp_path, "honest", random_scores(2)) == []
    [warning] = import_scores(tmp_path, "copy", rounded(random_scores(1)))
    assert warning.startswith("This may be a near copy. On 40 of the 40 tasks")
    assert warning.endswith("that of original.")
    assert [list(site.flags(run_id)) for run_id in ("original", "honest", "copy")] == [[], [], ["near_copy"]]
    withdraw(Run.objects.get(pk="original"), "Not ours.")
    assert site.flags("copy") == {}


def test_a_copys_flag_follows_every_change_to_the_original(tmp_path):
    import_scores(tmp_path, "original", random_scores(2))
    import_scores(tmp_path, "copy", rounded(random_scores(1)))
    for seed, codes in [(1, ["near_copy"]), (3, []), (1, ["near_copy"])]:
        import_scores(tmp_path, "original", random_scores(seed), replace=True)
        assert (list(site.flags("original")), list(site.flags("copy"))) == ([], codes)
    import_scores(tmp_path, "honest", random_scores(4))
    assert list(site.flags("copy")) == ["near_copy"]

    original = Run.objects.get(pk="original")
    withdraw(original, "Not ours.")
    reinstate(original, "Ours after all.")
    assert list(site.flags("copy")) == ["near_copy"]
    delete_run(original)
    assert site.flags("copy") == {}


def test_an_upgrade_flags_the_copies_among_stored_runs(tmp_path):
    import_scores(tmp_path, "original", random_scores(1))
    import_scores(tmp_path, "copy", rounded(random_scores(1)))
    Flag.objects.all().delete()
    upgrade()
    assert (list(site.flags("original")), list(site.flags("copy"))) == ([], ["near_copy"])


def test_an_upgrade_that_was_interrupted_flags_them_too(tmp_path):
    import_scores(tmp_path, "original", random_scores(1))
    import_scores(tmp_path, "copy", rounded(random_scores(1)))
    import_scores(tmp_path, "last", random_scores(2))
    Flag.objects.all().delete()
    SiteState.objects.update(revisions_to_reread=[Run.objects.get(pk="last").revision_id])
    bring_site_up_to_date()
    assert list(site.flags("copy")) == ["near_copy"]


def test_a_publication_compares_only_its_own_run_and_a_simulated_one_nothing(tmp_path):
    for seed in range(4):
        import_scores(tmp_path, f"run-{seed}", random_scores(seed))
    site.board("invented", files.all_tasks()[:2], simulated=True)
    with patch.object(near_copies, "find_near_copies", wraps=near_copies.find_near_copies) as compare:
        assert simulate(1, slug="invented")
        compare.assert_not_called()
        import_scores(tmp_path, "new", random_scores(9))
    # The new run is compared with the four others for its warning, and again for its flag.
    assert [len(call.args[1]) for call in compare.call_args_list] == [4, 4]


def test_an_exact_copy_has_only_the_stronger_flag(tmp_path):
    import_scores(tmp_path, "original", random_scores(1))
    import_scores(tmp_path, "copy", random_scores(1))
    assert list(site.flags("copy")) == ["duplicate"]


@pytest.mark.parametrize(
    "shape", [{"low": 0.99, "high": 1}, {"low": 0, "high": 0.01}, {"tasks": 10}], ids=str
)
def test_scores_near_0_or_1_and_a_few_tasks_show_nothing(tmp_path, shape):
    import_scores(tmp_path, "first", random_scores(1, **shape))
    assert import_scores(tmp_path, "second", rounded(random_scores(1, **shape))) == []
    assert site.flags("second") == {}


def test_a_hidden_run_flags_no_public_one(tmp_path):
    site.board("hidden", files.all_tasks()[:40], public=False)
    import_scores(tmp_path, "secret", random_scores(1), board="hidden")
    import_scores(tmp_path, "public", rounded(random_scores(1)))
    assert site.flags("public") == {}


@pytest.mark.sqlite_only
def test_the_official_run_under_another_name_is_the_only_near_copy_among_the_real_runs(data, unpacked):
    sync_registry(str(data / "registry"))
    for table in ("rollout-a.csv", "rollout-b.csv"):
        site.imported(data / "third-party" / table, id=table)
    warnings = site.import_warnings(unpacked, id="mine", model="My model")
    assert [warning for warning in warnings if "near copy" in warning and RUN in warning]
    assert list(Flag.objects.filter(code=FlagCode.NEAR_COPY).values_list("revision__run", flat=True)) == [
        "mine"
    ]
