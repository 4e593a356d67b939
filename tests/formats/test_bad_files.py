import shutil

import pytest

from leaderboard.core.errors import LeaderboardError
from tests.support import files
from tests.support.real import GRON

EVAL = f"{GRON}/{GRON}.eval.json"
LFS = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 12\n"


@pytest.mark.parametrize(
    ("name", "content", "parts"),
    [
        ("_stats/score.json", {GRON: 1.01}, [GRON, "from 0 to 1"]),
        ("_stats/score.json", {GRON: {"b/t": "false"}}, ["test b/t", '"false"']),
        ("_stats/score.json", LFS, ["git lfs pull"]),
        (EVAL, LFS, ["git lfs pull"]),
        (EVAL, '{\n"test_results": [\n{"name": "a', ["cut off", "line 3"]),
        (EVAL, '{\n"test_results": [,]}', ["line 2"]),
        (EVAL, "", ["is empty"]),
        (EVAL, files.evaluation([("b/t", "ok")]), ["test_results[0].status"]),
        ("submission.yaml", "system:\n  model: [a\nb: c: d", ["line"]),
        ("submission.yaml", "system:\n  release_date: soon", ["system.release_date"]),
    ],
)
def test_the_error_names_the_file_and_the_cause(read, folder, name, content, parts):
    files.write(folder / name, content)
    with pytest.raises(LeaderboardError) as caught:
        read(folder)
    [problem] = caught.value.messages
    assert all(part in problem for part in (name, *parts)), problem


def test_all_problems_are_listed_at_once(read, folder):
    for name in (EVAL, "_stats/score.json", "submission.yaml"):
        files.write(folder / name, "[")
    with pytest.raises(LeaderboardError) as caught:
        read(folder)
    assert len(caught.value.messages) == 3


def test_an_unknown_task_is_skipped_and_the_nearest_named(read, folder):
    files.write(folder / "_stats/score.json", {"tomnomnom__gron.0000000": 1.0})
    submission = read(folder)
    assert list(submission.results) == [GRON]
    assert submission.warnings == [
        f"Skipped the unknown task tomnomnom__gron.0000000. The nearest is {GRON}."
    ]


def test_no_known_task_is_an_error(read, tmp_path):
    with pytest.raises(LeaderboardError, match="no known task"):
        read(files.run_folder(tmp_path / "run", score={"gron": 1.0}))


@pytest.mark.parametrize("packing", ["zip", "gztar", "tar"])
def test_a_cut_off_archive_is_refused(read, folder, tmp_path, packing):
    path = tmp_path / shutil.make_archive(tmp_path / "packed", packing, folder)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(LeaderboardError, match="damaged or cut off"):
        read(path)


def test_several_runs_in_one_folder_are_refused(read, folder):
    shutil.copytree(folder, folder.with_name("other"))
    with pytest.raises(LeaderboardError, match=r"several runs \(other, run\)"):
        read(folder.parent)


def test_a_run_inside_a_run_is_refused(read, folder):
    files.run_folder(folder / "older", score={GRON: 1.0})
    with pytest.raises(LeaderboardError, match="several runs"):
        read(folder)


def test_two_score_files_that_differ_are_refused(read, folder):
    files.write(folder / "score.json", {GRON: 1.0})
    files.write(folder / "_stats/score.json", {GRON: 0.5})
    with pytest.raises(LeaderboardError, match=r"differ\. Keep one"):
        read(folder)


def test_lone_costs_are_not_taken_for_scores(read, tmp_path):
    with pytest.raises(LeaderboardError, match="holds no scores"):
        read(files.write(tmp_path / "cost.json", {GRON: 0.5}))
