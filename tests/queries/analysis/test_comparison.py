"""Compares rows of every kind: runs, means of runs, and headline rows."""

import pytest

from leaderboard.models import Configuration, Headline, Run
from leaderboard.web.charts.comparison import shortened_apart
from tests.support import files, site
from tests.support.real import GRON, SEQTK

pytestmark = pytest.mark.django_db


def headline_id(model):
    return Run.objects.filter(configuration__model__endswith=model).get().id


@pytest.fixture
def add(tmp_path):
    """Returns a function that imports a run with these scores on the first tasks, and 0.5 on the rest."""

    def add_run(name, first_scores=(), tasks=200, model=None, **options):
        scores = dict.fromkeys(files.all_tasks()[:tasks], 0.5)
        scores.update(zip(scores, first_scores, strict=False))
        about = files.manifest(name, model=model or f"Model {name}")
        site.imported(files.run_folder(tmp_path / name, about=about, score=scores), **options)

    return add_run


def caveats_of(answer):
    return {caveat["code"]: caveat["message"] for caveat in answer["caveats"]}


def test_two_headline_rows_get_fishers_exact_test_called_unpaired(api, page):
    pair = {"a": headline_id("Opus 5.5"), "b": headline_id("Fable 5.1")}
    answer = api("compare/", **pair)
    assert (answer["paired"], answer["tasks"], answer["task_count"]) == (False, [], 200)
    assert (answer["a"]["tasks_resolved"], answer["b"]["tasks_resolved"]) == (37, 18)
    assert (answer["a"]["tasks_almost"], answer["b"]["tasks_almost"]) == (141, 111)
    assert answer["resolved"] == {"only_a": None, "only_b": None, "p_value": pytest.approx(0.00851, abs=5e-6)}
    assert answer["almost"]["p_value"] == pytest.approx(0.00261, abs=5e-6)
    assert answer["pass_rate"]["low"] is None
    assert answer["verdict"].endswith("is clearly ahead on Resolved and Almost in an unpaired test.")
    assert set(caveats_of(answer)) == {"unpaired"}

    text = site.text_of(page("/compare/", **pair))
    assert "37 against 18 of 200 tasks: p = 0.00851" in text
    assert "141 against 111 of 200 tasks: p = 0.00261" in text
    assert "Fisher’s exact test, unpaired" in text
    assert "cannot show on which tasks the two differ" in text


def test_a_headline_row_is_compared_with_task_scores_but_not_by_test(add, api, page):
    add("run", [1] * 18)
    headline = headline_id("Opus 5.5")
    Headline.objects.filter(revision__run=headline).update(pass_rate=None)
    answer = api("compare/", a="run", b=headline)
    assert answer["resolved"]["p_value"] == pytest.approx(0.00851, abs=5e-6)
    assert answer["pass_rate"] == {"difference": None, "low": None, "high": None}
    assert "Model run" not in caveats_of(answer)["unpaired"]
    assert "only headline figures" in api(f"compare/{GRON}/", 400, a="run", b=headline)["detail"]
    assert "only headline figures" in page("/compare/", a="run", b=headline, task=GRON)


@pytest.mark.parametrize(
    ("hours", "expected"),
    [
        (
            6,
            "set-ups differ, so a gap need not come from the models. Time limit: 48 hours against 6 hours.",
        ),
        (
            None,
            "may differ, so a gap need not come from the models. Time limit: 48 hours against not stated.",
        ),
    ],
)
def test_different_set_ups_are_named(add, page, hours, expected):
    add("run")
    Configuration.objects.filter(runs="run").update(time_limit_hours=hours)
    assert expected in page("/compare/", a=headline_id("Opus 5.5"), b="run")


def test_a_ticked_mean_is_compared_as_the_mean(add, api, client):
    add("first", [1] * 8)
    add("second", [1] * 3, configuration="first")
    add("rival")
    mean = site.row("first")
    answer = api("compare/", a=mean.id_in_urls, b="rival")
    assert answer["a"]["who"]["runs"] == ["first", "second"]
    assert answer["a"]["figures"]["resolved"] == mean.figures.resolved == 2.75
    assert answer["resolved"] == {"only_a": 8, "only_b": 0, "p_value": 2 / 2**8}
    assert [task["a"] for task in answer["tasks"][:9]] == [1] * 3 + [0.75] * 5 + [0.5]
    # The run whose id is also the configuration's slug is still compared alone.
    assert api("compare/", a="first", b="rival")["a"]["figures"]["resolved"] == 4

    response = client.get("/compare/", {"run": [mean.id_in_urls, "rival"]}, follow=True)
    assert "mean of 2 runs is clearly ahead" in response.text
    assert 'value="mean:first" selected' in response.text
    assert "Choose one of them" in api(f"compare/{GRON}/", 400, a=mean.id_in_urls, b="rival")["detail"]
    assert "shared_runs" in caveats_of(api("compare/", a=mean.id_in_urls, b="second"))
    assert "rounded" in caveats_of(api("compare/", a=mean.id_in_urls, b=headline_id("Opus 5.5")))
    api("compare/", 404, a="mean:nobody", b="rival")


def test_the_mean_of_a_hidden_board_is_not_found(add, api, page):
    site.board("private", files.all_tasks()[:2], public=False)
    add("secret", tasks=2, board="private")
    pair = {"a": "mean:secret", "b": headline_id("Opus 5.5")}
    api("compare/", 404, **pair)
    page("/compare/", 404, **pair)
    assert "Model secret" not in page("/compare/", run="mean:secret")


@pytest.mark.parametrize("board", ["five", "official"])
def test_five_tasks_are_too_few_whether_the_board_or_the_runs_are_small(add, api, board):
    site.board("five", files.all_tasks()[:5])
    add("a", [1] * 5, tasks=5)
    add("b", tasks=5)
    answer = api("compare/", a="a", b="b", board=board)
    assert answer["verdict"].endswith("there are too few tasks to tell.")
    assert answer["pass_rate"]["low"] is None
    assert ("partial" in caveats_of(answer)) is (board == "official")


def test_a_run_gets_no_verdict_against_itself(add, page):
    add("a")
    text = site.text_of(page("/compare/", a="a", b="a"))
    assert "The first and the second are the same." in text
    assert "Could it be chance?" not in text
    assert "No clear difference" not in text


def test_a_switch_of_boards_gives_a_notice_and_says_who_is_left_out(add, api, page):
    site.board("small", [GRON])
    add("a", [1])
    add("b")
    pair = {"a": "a", "b": headline_id("Opus 5.5"), "board": "small"}
    text = site.text_of(page("/compare/", **pair))
    assert "small has no scores for Claude Opus 5.5 (xhigh). Compare them on" in text
    assert f"{Headline.objects.count()} rows are left out of the comparison" in text
    assert "is not on the board small" in api("compare/", 404, **pair)["detail"]
    assert f"The task {SEQTK} is not on small." in page("/compare/", a="a", b="b", board="small", task=SEQTK)
    page("/compare/", 404, a="a", b="b", task="no-such-task")
    page("/compare/", 404, a="a", b="nobody")


@pytest.mark.parametrize(("ticked", "pairs"), [([4], 3), ([0], 1), ([0, 4, 6], 3), (range(7), 6)])
def test_any_other_number_of_ticks_gets_pairs_to_follow(page, ticked, pairs):
    rows = site.table().ranked_rows
    html = page("/compare/", run=[rows[place].id_in_urls for place in ticked])
    assert f"You ticked {len(ticked)} row" in html
    assert html.count(" against ") == pairs


def test_rows_of_one_name_and_long_ids_are_told_apart(add, api, page):
    long_ids = [f"20260101_a-long-agent-name_a-long-model-name_seed-{seed}_final-answers" for seed in (1, 2)]
    for number, run_id in enumerate(long_ids):
        add(run_id, [1] * number, model="Same")
    answer = api("compare/", a=long_ids[0], b=long_ids[1])
    assert [answer[side]["label"] for side in "ab"] == [f"Same · {run_id}" for run_id in long_ids]
    first_title, second_title = shortened_apart(answer["a"]["label"], answer["b"]["label"])
    assert "seed-1" in first_title
    assert "seed-2" in second_title
    assert "Second: Same" in page("/compare/", a=long_ids[0], b=long_ids[1])
