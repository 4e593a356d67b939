"""Pages and the API show the control and the replay, say when there was none, and hide what is held."""

import zipfile

import jsonschema
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from leaderboard.actions import runs
from leaderboard.formats.bundle import no_progress
from leaderboard.formats.import_options import ImportOptions
from leaderboard.importing import uploads
from leaderboard.maintenance import restore
from leaderboard.maintenance.backup import write_backup
from leaderboard.models import Job, Run
from scoring.actions import evaluations, starting
from scoring.calls.replay import NoReplay, Replay
from scoring.models import EvaluatedResult, Evaluation
from tests.support import files, site, trials
from tests.support.routes import with_nulls
from tests.support.site import text_of
from tests.support.solutions import ROMAN, RPN, WRAP, solution
from tests.support.trials import ARCHIVE_HASH, MEMORISED, finish_task

pytestmark = pytest.mark.usefixtures("pack")

RESULT_PAGE = f"/runs/run/tasks/{RPN}/"
REPLAY_PAGE = f"{RESULT_PAGE}replay/"
REPLAY_ROUTE = f"runs/run/results/{RPN}/replay/"
REPORT = "/runs/run/verification/"
REPORT_ROUTE = "runs/run/verification/"
PUBLIC_ADDRESSES = [RESULT_PAGE, REPLAY_PAGE, f"/api/v1/{REPLAY_ROUTE}", REPORT, f"/api/v1/{REPORT_ROUTE}"]


@pytest.fixture
def claim(tmp_path):
    """Returns a function that publishes a run which claims to solve the tasks."""

    def publish(tasks=(RPN,), about=None):
        scores = {task: dict.fromkeys(trials.example_tests(task), True) for task in tasks}
        site.imported(files.run_folder(tmp_path / "run", about=about, score=scores), board="example")

    return publish


@pytest.fixture
def rerun(tmp_path):
    """Returns a function that verifies tasks of the run, with the keywords of `finish_task`."""

    def verify(tasks=(RPN,), **outcome):
        evaluation = Evaluation.objects.create(name="run", revision=Run.objects.get(pk="run").revision)
        for task_id in tasks:
            task = evaluation.tasks.create(task_id=task_id, solution={}, job=Job.objects.create())
            finish_task(task, tmp_path, **outcome)
        return evaluation

    return verify


@pytest.fixture
def evaluated(tmp_path):
    """Returns a function that evaluates a solution and publishes it, with the keywords of `finish_task`."""

    def publish(**outcome):
        evaluation = starting.evaluate_path(solution(tmp_path / "run"), ImportOptions(), False, no_progress)
        finish_task(evaluation.tasks.get(), tmp_path, **outcome)
        site.work()
        evaluation.refresh_from_db()
        part = evaluation.upload.parts.get()
        [preview] = uploads.preview_parts([part])
        uploads.publish_planned([part], [preview.plan])
        return evaluation

    return publish


def test_an_evaluated_result_keeps_its_control_and_replay_without_its_evaluation(evaluated, page, api):
    evaluations.delete(evaluated().pk)
    for address in (RESULT_PAGE, REPLAY_PAGE):
        text = text_of(page(address))
        assert "The original program passes all 22 counted tests here." in text
        assert "Recorded calls matched 19 of 20" in text
        assert "Fresh calls matched 37 of 40" in text
        assert "./executable 'first one' Input 1 2 + The original: Exit code 0. Output right" in text
        assert "./executable second" in text
    assert f"items {ARCHIVE_HASH}" in text_of(page(RESULT_PAGE))

    replay = api(REPLAY_ROUTE)
    assert (replay["replayed"], replay["why_not"]) == (True, None)
    assert (replay["recorded"], replay["fresh"]) == (
        {"tried": 20, "matched": 19},
        {"tried": 40, "matched": 37},
    )
    assert replay["control"] == {"counted": 22, "failed": 0, "likely_cause": None}
    first, second = replay["counterexamples"]
    assert (first["kind"], first["call"]["args"], second["kind"]) == ("recorded", ["first one"], "fresh")
    assert (first["original"]["stdout"], first["solution"]["exit_code"]) == ("right\n", 3)


def test_a_backup_holds_the_control_and_the_replay(evaluated, tmp_path, api):
    evaluations.delete(evaluated().pk)
    before = api(REPLAY_ROUTE)
    write_backup(tmp_path / "backup.zip")
    EvaluatedResult.objects.all().delete()
    # A whole restore needs an empty database, and has its own test.
    with zipfile.ZipFile(tmp_path / "backup.zip") as archive:
        restore._restore_table(archive, EvaluatedResult)
    site.clear_caches()
    assert api(REPLAY_ROUTE) == before


@pytest.mark.parametrize(
    ("reason", "original_fails"), [(NoReplay.NO_ORIGINAL, None), (NoReplay.TURNED_OFF, 0)]
)
def test_a_result_that_was_not_replayed_says_why(evaluated, page, api, reason, original_fails):
    evaluated(replay=Replay(skipped=reason), original_fails=original_fails)
    text = text_of(page(RESULT_PAGE))
    assert reason.explanation in text
    assert "calls matched" not in text
    replay = api(REPLAY_ROUTE)
    assert (replay["replayed"], replay["why_not"]) == (False, reason)
    assert (replay["recorded"], replay["fresh"], replay["counterexamples"]) == (None, None, [])
    assert (replay["control"] is None) is (original_fails is None)


def test_results_of_the_first_release_say_that_they_had_neither(evaluated, rerun, page, api):
    evaluated()
    EvaluatedResult.objects.all().delete()
    assert "a release of this site that had no control and no replay" in page(RESULT_PAGE)
    assert api(REPLAY_ROUTE)["why_not"] == "earlier_release"

    comparison = {"claimed": 1, "reproduced": 1, "matches": True}
    rerun().tasks.update(control=None, replay=None, comparison=comparison)
    site.clear_caches()
    assert "a release of this site that had no control and no replay" in page(REPORT)
    assert "No control" in page(REPORT)


def test_a_submitters_files_cannot_supply_a_replay(evaluated, tmp_path, page, api):
    task = evaluated().tasks.get()
    forged = {"control": task.control, "replay": task.replay, "environment": task.environment}
    folder = files.run_folder(tmp_path / "forged", about=files.manifest() | forged)
    eval_json = files.evaluation([(test, "passed") for test in trials.example_tests(RPN)])
    files.write(folder / RPN / f"{RPN}.eval.json", eval_json | forged)
    site.imported(folder, id="run", board="example", replace=True)
    assert "This site has not evaluated this result" in page(RESULT_PAGE)
    assert api(REPLAY_ROUTE)["why_not"] == "not_evaluated"


def test_a_report_counts_the_tests_that_it_left_out(claim, rerun, page, api):
    claim([RPN, WRAP])
    rerun([RPN, WRAP], original_fails=5, failing=5)
    summary = "2 of 2 checked, and all matched, leaving out 10 tests that the original fails here"
    for address in (REPORT, "/runs/run/", "/history/"):
        assert summary in page(address)
    text = text_of(page(REPORT))
    assert "Matches without 5 tests 100.0% 77.3% 5 of 22 None of those compared" in text
    assert trials.NETWORK_CAUSE in text
    assert "leaves out those tests" in page(RESULT_PAGE)
    report = api(REPORT_ROUTE)
    assert (report["reproduced"], report["left_out"], report["checks"][0]["left_out"]) == (True, 10, 5)

    rerun(original_fails=5, failing=7)
    assert site.flags()["not_reproduced"].endswith("the original fails them here: 5.")


def test_a_report_shows_which_tasks_were_replayed(claim, rerun, page, api):
    claim([RPN, WRAP])
    rerun([RPN])
    rerun([WRAP], original_fails=None, replay=Replay(skipped=NoReplay.NO_ORIGINAL))
    text = text_of(page(REPORT))
    assert "1 of 2 checked tasks had a replay." in text
    assert "19 of 20 recorded calls and 37 of 40 fresh calls" in text
    assert "./executable 'first one'" in text
    assert "it had no control and no replay" in text
    assert ARCHIVE_HASH in text
    assert "Not every test was compared" not in text
    replayed, not_replayed = api(REPORT_ROUTE)["checks"]
    assert (replayed["replay"]["fresh"]["matched"], len(replayed["replay"]["counterexamples"])) == (37, 1)
    assert replayed["environment"]["test_archives"] == {"items": ARCHIVE_HASH}
    assert (not_replayed["control"], not_replayed["replay"]["why_not"]) == (None, "no_original")


@pytest.mark.parametrize("accept", [True, False])
def test_a_held_replay_is_public_only_after_its_verdict(claim, rerun, client, admin_client, accept):
    claim()
    evaluation = rerun(replay=MEMORISED)
    for address in PUBLIC_ADDRESSES:
        response = client.get(address)
        assert response.status_code == 200
        assert "unforeseen" not in response.text
        assert "0 of 40" not in response.text
    assert client.get(f"/api/v1/{REPLAY_ROUTE}").json()["why_not"] == "no_verdict"
    assert "Only staff see this." in admin_client.get(RESULT_PAGE).text
    staff_route = f"/api/v1/evaluations/{evaluation.pk}/"
    for address in (evaluation.get_absolute_url(), staff_route, f"{staff_route}tasks/{RPN}/", REPLAY_PAGE):
        assert "unforeseen" in admin_client.get(address).text

    evaluations.review(evaluation.pk, RPN, accept=accept, reason="It has memorised the answers.")
    for address in PUBLIC_ADDRESSES:
        assert "unforeseen" in client.get(address).text


def test_a_later_rerun_without_a_replay_hides_no_counterexample(claim, rerun, api):
    claim()
    rerun()
    rerun(replay=Replay(skipped=NoReplay.TURNED_OFF))
    assert len(api(REPLAY_ROUTE)["counterexamples"]) == 2


def test_the_replay_of_a_withdrawn_run_is_for_staff(evaluated, client, admin_client):
    evaluated()
    runs.withdraw(Run.objects.get(pk="run"), "Doubtful.")
    for address in PUBLIC_ADDRESSES:
        assert (client.get(address).status_code, admin_client.get(address).status_code) == (404, 200)


@pytest.mark.parametrize(
    ("stated_version", "image", "expected"),
    [
        (
            "1.0.2",
            "programbench/a:task_cleanroom_v6",
            ["1.0.2, and this site used 1.2.5", "the tag “task”."],
        ),
        ("1.0.2", "example/task:1", ["1.0.2, and this site used 1.2.5"]),
        ("1.2.4", "programbench/a:task_cleanroom_v6", ["1.2.4, and this site used 1.2.5"]),
        ("1.2.5", "programbench/a:task_cleanroom_v6", []),
        ("", "programbench/a:task_cleanroom_v6", []),
    ],
)
def test_another_harness_is_named_and_raises_no_flag(
    claim, rerun, page, api, stated_version, image, expected
):
    claim(about=files.manifest() | {"eval": {"programbench_version": stated_version}})
    rerun(environment=trials.ENVIRONMENT | {"image": image})
    report = api(REPORT_ROUTE)
    for sentence, part in zip(report["harness_differences"], expected, strict=True):
        assert part in sentence
        assert sentence in page(REPORT)
    assert (report["reproduced"], site.flags()) == (True, {})


def test_queries_grow_with_neither_the_tasks_nor_the_reruns(claim, rerun, admin_client):
    def query_counts(evaluation):
        counts = {}
        staff_addresses = [evaluation.get_absolute_url(), f"/api/v1/evaluations/{evaluation.pk}/"]
        for position, address in enumerate([*PUBLIC_ADDRESSES, "/runs/run/", *staff_addresses]):
            site.clear_caches()
            with CaptureQueriesContext(connection) as queries:
                assert admin_client.get(address).status_code == 200
            counts[position] = len(queries)
        return counts

    claim([RPN, WRAP, ROMAN])
    assert query_counts(rerun()) == query_counts(rerun([RPN, WRAP, ROMAN]))


def test_the_answers_match_the_schema(claim, rerun, admin_client):
    claim([RPN, WRAP])
    evaluation = rerun()
    evaluation.tasks.create(task_id=WRAP, solution={}, job=Job.objects.create())
    schema = with_nulls(admin_client.get("/api/schema/", {"format": "json"}).json())
    route_by_component = {
        "ResultReplay": REPLAY_ROUTE,
        "Verification": REPORT_ROUTE,
        "Evaluation": f"evaluations/{evaluation.pk}/",
        "EvaluatedTaskWithLog": f"evaluations/{evaluation.pk}/tasks/{RPN}/",
    }
    for component, route in route_by_component.items():
        expected = {"$ref": f"#/components/schemas/{component}", "components": schema["components"]}
        jsonschema.Draft4Validator(expected).validate(admin_client.get(f"/api/v1/{route}").json())
