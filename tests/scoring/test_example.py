import json
import subprocess
import sys

import pytest
from programbench.eval.eval import Evaluator
from programbench.utils.load_data import load_all_instances

from leaderboard.formats import task_files
from scoring.actions import example
from scoring.models import KeptImage
from tests.support import files, services, site
from tests.support.solutions import ROMAN, RPN, WRAP, solution

pytestmark = pytest.mark.usefixtures("engine")


def upstream_statuses(run, task, image, scratch):
    """The plain Evaluator, set up by upstream's own loader."""
    [instance] = [
        each for each in load_all_instances(example.FOLDER / "tasks") if each["instance_id"] == task
    ]
    for branch in instance["branches"]:
        task_files.write_tar_gz(
            task_files.paths_by_name(example.FOLDER / "tasks" / task / "tests" / branch),
            scratch / f"tests/{branch}.tar.gz",
        )
    result = Evaluator(
        image_name=image.partition(":")[0],
        image_tag=image.partition(":")[2],
        submission_archive=run / task / "submission.tar.gz",
        blob_dir=scratch,
        tests_branches=list(instance["branches"]),
        tests_by_branch={name: branch["tests"] for name, branch in instance["branches"].items()},
        docker_cpus=1,
    ).run()
    return result.error_code, {test.full_name: test.status for test in result.test_results}


def test_the_example_has_every_kind_of_result_and_upstream_agrees_on_every_test(api, page, tmp_path):
    services.program("docker")
    site.command("evaluate", "--example", "--output", tmp_path / "ours")
    rows = api("boards/example/standings/")["results"]
    assert [(row["resolved"], row["almost"], row["evidence"]) for row in rows] == [
        (100, 100, "reproduced"),
        (0, 100, "reproduced"),
        (0, 0, "reproduced"),
    ]
    broken = {row["task"]: row for row in api("runs/example-broken/results/")["results"]}
    assert (broken[ROMAN]["flags"][0]["code"], broken[RPN]["passed"], broken[WRAP]["passed"]) == (
        "build_failed",
        3,
        4,
    )
    assert "missing.h" in page(f"/runs/example-broken/tasks/{ROMAN}/")
    environment = api(f"runs/example-correct/results/{RPN}/")["environment"]
    assert (environment["harness_version"], environment["network"]) == (
        "1.2.5",
        {"build": False, "tests": False},
    )
    assert environment["image_digest"].startswith("sha256:")

    image = KeptImage.objects.get(name__contains="prepared").name
    for name in example.RUNS:
        run = example.write_run(name, tmp_path)
        for task in (ROMAN, RPN, WRAP):
            ours = json.loads((tmp_path / "ours" / name / task / f"{task}.eval.json").read_text())
            statuses = {f"{test['branch']}/{test['name']}": test["status"] for test in ours["test_results"]}
            assert (ours["error_code"], statuses) == upstream_statuses(run, task, image, tmp_path / "blobs")


def test_an_official_task_uses_the_official_images_name_and_test_archives(
    evaluate, tmp_path, monkeypatch, admin_client
):
    """Stand-ins for both, through upstream's own look-ups. Its `info` reads the download."""
    task, image = "tomnomnom__gron.88a6234", "programbench/tomnomnom_1776_gron.88a6234:task_cleanroom_v6"
    [branch] = files.suite(task).branches
    cases = "".join(
        f"<testcase name={json.dumps(test.partition('/')[2])}/>" for test in files.counted(task)[:112]
    )
    files.write(tmp_path / "branch/eval/all.xml", f"<testsuites><testsuite>{cases}</testsuite></testsuites>")
    files.write(tmp_path / "branch/eval/run.sh", "#!/bin/sh\ncp eval/all.xml eval/results.xml\n")
    (tmp_path / "branch/outside").symlink_to("../../../etc/hostname")
    task_files.write_tar_gz(
        task_files.paths_by_name(tmp_path / "branch"), tmp_path / f"blobs/{task}/tests/{branch}.tar.gz"
    )
    monkeypatch.setattr("programbench.utils.blob_store.BLOB_LOCAL_DIR", str(tmp_path / "blobs"))
    (solution(tmp_path / "run") / RPN).rename(tmp_path / "run" / task)

    docker = services.program("docker")
    subprocess.run([docker, "tag", services.bare_base_image(), image], check=True)
    try:
        status = evaluate(tmp_path / "run")
    finally:
        subprocess.run([docker, "rmi", image], check=True, capture_output=True)
    assert (status.tasks[0].passed, status.tasks[0].total, status.tasks[0].environment["image"]) == (
        112,
        224,
        image,
    )
    assert not KeptImage.objects.filter(name=image).exists()

    download = admin_client.get(f"/evaluations/{status.evaluation.pk}/tasks/{task}/eval.json").getvalue()
    files.write(tmp_path / "out" / task / f"{task}.eval.json", download)
    info = subprocess.run(
        [f"{sys.prefix}/bin/programbench", "info", tmp_path / "out"],
        capture_output=True,
        text=True,
        check=True,
    )
    assert " 50 " in info.stdout
