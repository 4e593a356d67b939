import hashlib
import json

import pytest
from django.core.management import CommandError

from leaderboard.core.counting import CountingRules
from leaderboard.core.outcomes import Outcomes, Status
from leaderboard.core.suite import Branch, Suite
from leaderboard.models import Event, Job, Run, SiteState
from scoring.actions import evaluations, example
from scoring.models import Evaluation, TaskEvaluation
from scoring.queries.comparing import compare_with_claim
from tests.support import files, site
from tests.support.drafts import draft_of, publish
from tests.support.forms import Tab
from tests.support.solutions import BUILD, ROMAN, RPN, WRAP, solution
from tests.support.teams import submitter

SUITE = Suite().updated({"b": Branch([str(n) for n in range(200)])})


def failing(*numbers):
    return Outcomes.from_statuses(
        {f"b/{n}": Status.FAILURE if n in numbers else Status.PASSED for n in range(200)}, SUITE
    )


@pytest.mark.parametrize(
    ("claim", "found", "matches"),
    [
        (failing(0), failing(0, 1, 2), True),
        (failing(0), failing(0, 1, 2, 3), False),
        (failing(0, 1), failing(2, 3), False),
        (failing(), failing(0), False),
        (failing(0), failing(), True),
        (0.995, failing(0, 1, 2), True),
        (0.995, failing(0, 1, 2, 3), False),
        (1.0, failing(0), False),
    ],
)
def test_a_match_is_within_one_percent_and_a_solve_is_a_solve(claim, found, matches):
    assert compare_with_claim(claim, found, CountingRules(SUITE), 1).matches is matches


def claim_solved(folder, *tasks):
    def tests(task):
        branches = json.loads((example.FOLDER / "tasks" / task / "tests.json").read_text())["branches"]
        return {f"{name}/{test}": True for name, branch in branches.items() for test in branch["tests"]}

    files.write(folder / "_stats/score.json", {task: tests(task) for task in tasks})
    site.imported(folder, board="example")


def test_only_a_full_matching_rerun_makes_a_run_reproduced(engine, origin, tmp_path, page, api):
    solution(tmp_path / "run", WRAP)
    hosted = solution(tmp_path / "run") / RPN / "submission.tar.gz"
    origin.answers["/solution"] = hosted.read_bytes()
    hosted.unlink()
    files.write(hosted.with_name("submission.tar.gz.url"), f"{origin.url}/solution")
    files.write(
        hosted.with_name("submission.tar.gz.sha256"), hashlib.sha256(origin.answers["/solution"]).hexdigest()
    )
    claim_solved(tmp_path / "run", RPN, WRAP)

    assert "1 of 2 checked, and all matched" in site.command("verify", "run", "--sample=1")
    assert Run.objects.get(pk="run").evidence == "tests"
    assert "1 of 2 checked" in page("/runs/run/")
    site.command("verify", "run")
    assert (api("runs/run/")["evidence"], api("history/")["results"][0]["kind"]) == ("reproduced", "verified")


def test_a_mismatch_is_flagged_the_claim_stands_and_an_error_counts_for_nothing(engine, tmp_path, page, api):
    claim_solved(solution(tmp_path / "run", build=f"sed -i 's/10#//' rpn.sh; {BUILD}"), RPN, WRAP)
    with pytest.raises(CommandError, match="No verdict on 1 task"):
        site.command("verify", "run")
    [check] = api("runs/run/verification/")["checks"]
    differing = "arithmetic/eval.tests.test_arithmetic.test_arithmetic[leading_zero]"
    assert (check["matches"], check["claimed"], check["reproduced"], check["only_claimed"]) == (
        False,
        1,
        21 / 22,
        [differing],
    )
    assert (site.result(task=RPN).score, list(site.flags())) == (1, ["not_reproduced"])
    assert differing in page("/runs/run/verification/")


def test_only_a_full_match_clears_a_mismatch_and_hidden_tasks_stay_hidden(pack, tmp_path, client):
    site.board("two", [RPN, WRAP])
    site.imported(
        files.run_folder(tmp_path / "run", score=dict.fromkeys((RPN, WRAP, ROMAN), 1.0)), board="two"
    )
    revision = Run.objects.get(pk="run").revision

    def rerun(replay=True, **matches):
        evaluation = Evaluation.objects.create(name="run", revision=revision, replay=replay)
        for name, same in matches.items():
            comparison = {"claimed": 1, "reproduced": int(same), "matches": same}
            job = Job.objects.create(state="done")
            evaluation.tasks.create(task_id=f"example__{name}.1", job=job, solution={}, comparison=comparison)
        evaluations.follow_up_task_change(evaluation.pk)
        return Run.objects.get(pk="run").evidence, list(site.flags())

    assert rerun(rpn=True, wrap=True, roman=False) == ("reproduced", [])
    assert rerun(rpn=False) == rerun(rpn=True) == ("task_scores", ["not_reproduced"])
    assert rerun(rpn=True, wrap=True) == ("reproduced", [])

    TaskEvaluation.objects.filter(task=RPN, evaluation=Evaluation.objects.first()).update(
        review="rejected", review_reason="Its answers are memorised."
    )
    assert rerun(replay=False, rpn=True, wrap=True) == ("task_scores", ["not_reproduced"])
    assert rerun(rpn=True, wrap=True) == ("reproduced", [])
    assert ROMAN not in client.get("/api/v1/runs/run/verification/").text


def test_a_draft_is_verified_in_private_and_published_with_its_verdicts(engine, tmp_path, admin_client, api):
    site.board("one", [RPN])
    folder = files.run_folder(solution(tmp_path / "run"), score={RPN: 1.0})
    part = draft_of(submitter(), folder, board="one")
    public_state = (SiteState.current_data_version(), Event.objects.count())

    tab = Tab.open(admin_client, f"/manage/runs/{part.run_id_as_draft}/verify/").click(
        "Verify", no_replay="on"
    )
    site.work()
    assert "1 task matched the draft’s claim" in Tab.open(admin_client, tab.address).text
    assert "all matched" in Tab.open(admin_client, f"/runs/{part.run_id_as_draft}/verification/").text
    assert (SiteState.current_data_version(), Event.objects.count()) == public_state

    publish(part)
    assert api("runs/run/")["evidence"] == "reproduced"
    assert api("runs/run/verification/")["summary"] == "1 of 1 checked, and all matched"
