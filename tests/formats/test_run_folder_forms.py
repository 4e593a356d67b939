"""A run folder is read whatever its optional files are like, and however its tasks are spread."""

import json

import pytest

from leaderboard.core.errors import LeaderboardError
from leaderboard.core.problems import Code
from leaderboard.formats.bundle import unpack
from leaderboard.formats.limits import Limits
from scoring.fetch.sources import find_solution, find_solutions_folder, find_source
from tests.support import files, site
from tests.support.real import GRON, SEQTK

LFS_POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 12\n"
LOG = f"{GRON}/{GRON}.eval.log.json"
FSELECT = "jhspetersson__fselect.c3559ca"


def write_shard(folder, task):
    return files.write(folder / task / f"{task}.eval.json", files.evaluation(files.records(task=task)))


@pytest.mark.parametrize(
    ("file_name", "content"),
    [
        (LOG, LFS_POINTER),
        (LOG, '{"failures": {"a'),
        (f"{GRON}/{GRON}.traj.json", LFS_POINTER),
        (f"{GRON}/submission.tar.gz", LFS_POINTER),
        ("_stats/calls.json", LFS_POINTER),
        ("_stats/tokens.json", ""),
        ("_stats/languages.json", {GRON: 5}),
        ("pointer.yaml", "source: [a"),
    ],
)
def test_an_unusable_optional_file_is_left_out_with_a_warning(read, folder, file_name, content):
    expected_results = read(folder).results
    files.write(folder / file_name, content)
    submission = read(folder)
    assert submission.results == expected_results
    [warning] = submission.warnings
    assert file_name in warning


@pytest.mark.parametrize(
    ("metric", "value"),
    [("cost", "-1"), ("cost", "NaN"), ("calls", "Infinity"), ("tokens", "1e999"), ("seconds", '"N/A"')],
)
def test_an_impossible_value_is_unknown_and_the_others_are_read(read, tmp_path, metric, value):
    stats = {metric: f'{{"{GRON}": {value}, "{SEQTK}": 2}}'}
    submission = read(files.run_folder(tmp_path / "run", score={GRON: 1, SEQTK: 1}, **stats))
    assert (submission.results[GRON].metrics, submission.results[SEQTK].metrics) == ({}, {metric: 2})
    [warning] = submission.warnings
    assert f"_stats/{metric}.json, {GRON}: " in warning


def test_costs_that_are_all_zero_are_unknown(read, folder):
    files.write(folder / "_stats/cost.json", {GRON: 0.0})
    submission = read(folder)
    assert submission.results[GRON].metrics == {}
    assert "Every cost is 0" in submission.warnings[0]


@pytest.mark.parametrize("file_name", ["submission.yml", "Submission.YAML", "submission.yaml.txt"])
def test_a_manifest_of_another_spelling_is_read(read, folder, file_name):
    (folder / "submission.yaml").rename(folder / file_name)
    assert read(folder).manifest.model == "Model"


def test_a_table_in_a_wrapper_folder_finds_its_submission_yml(read, tmp_path):
    files.write(tmp_path / "upload/run/submission.yml", "system:\n  model: Four\n")
    files.write(tmp_path / "upload/run/table.csv", f"task,score\n{GRON},1\n")
    assert read(tmp_path / "upload").manifest.model == "Four"


def test_an_invalid_manifest_is_called_by_its_own_name(read, folder):
    (folder / "submission.yaml").unlink()
    files.write(folder / "submission.yml", "setup:\n  internet: maybe\n")
    with pytest.raises(LeaderboardError, match=r"submission\.yml: setup\.internet"):
        read(folder)


@pytest.mark.parametrize(
    ("file_name", "text", "message"),
    [
        ("submission.yml", "system:\n  model: Other\n", "submission.yaml and submission.yml differ"),
        ("submission.yaml", "setup:\n  internet: yes\n  internet: no\n", "internet a second time at line 3"),
        ("submission.yaml", "setup:\n  internet: yes\nsetup:\n  attempts: 1\n", "setup a second time"),
    ],
)
def test_a_manifest_that_says_two_things_is_refused(read, folder, file_name, text, message):
    files.write(folder / file_name, text)
    with pytest.raises(LeaderboardError, match=message) as caught:
        read(folder)
    assert caught.value.code is Code.AMBIGUOUS


def test_corrections_lose_the_zero_bytes_that_a_database_cannot_store(read, folder):
    corrections = {"strikes": {GRON: {"b/t\0": "Flaky\0"}}, "flags": {GRON: {"duplicate": "Copied"}}}
    files.write(folder / "corrections.json", corrections)
    assert read(folder).corrections.strikes == {GRON: {"b/t\ufffd": "Flaky\ufffd"}}


def test_shards_read_as_the_run_in_one_folder(read, tmp_path):
    for shard, task in (("shard-1", GRON), ("more/shard-2", SEQTK)):
        write_shard(tmp_path / "sharded/run" / shard, task)
        write_shard(tmp_path / "whole", task)
    submission = read(tmp_path / "sharded")
    assert submission.results == read(tmp_path / "whole").results
    assert submission.content_hash == read(tmp_path / "whole").content_hash
    assert "read as one run" in submission.warnings[0]


@pytest.mark.parametrize("second_name", ["submission.yaml", "submission.yml"])
def test_shards_are_one_run_if_their_manifests_are_equal(read, tmp_path, second_name):
    for shard, task, file_name in (("a", GRON, "submission.yaml"), ("b", SEQTK, second_name)):
        write_shard(tmp_path / "run" / shard, task)
        files.write(tmp_path / "run" / shard / file_name, "system:\n  model: One\n")
    submission = read(tmp_path / "run")
    assert (submission.manifest.model, set(submission.results)) == ("One", {GRON, SEQTK})

    files.write(tmp_path / "run/b" / second_name, "system:\n  model: Two\n")
    with pytest.raises(LeaderboardError, match=r"several runs \(a, b\)"):
        read(tmp_path / "run")


@pytest.mark.parametrize("file_name", [f"{GRON}/{GRON}.eval.json", "submission.yml", "_stats/cost.json"])
def test_folders_that_share_a_task_or_describe_themselves_are_several_runs(read, tmp_path, file_name):
    write_shard(tmp_path / "runs/a", GRON)
    write_shard(tmp_path / "runs/b", SEQTK)
    files.write(tmp_path / "runs/b" / file_name, "{}")
    with pytest.raises(LeaderboardError, match=r"several runs \(a, b\)"):
        read(tmp_path / "runs")


def test_solutions_are_found_in_shards(tmp_path):
    files.write(tmp_path / f"run/1/{GRON}/submission.tar.gz", "first")
    files.write(tmp_path / f"run/2/{SEQTK}/submission.tar.gz", "second")
    bundle, task_ids = find_solutions_folder(unpack(tmp_path / "run", "run", tmp_path, Limits()))
    assert task_ids == [SEQTK, GRON]
    assert find_solution(bundle, GRON).blob


def test_the_address_beside_an_lfs_pointer_is_its_source(folder, tmp_path):
    files.write(folder / LOG, LFS_POINTER)
    files.write(folder / f"{LOG}.url", "https://example.org/log")
    assert find_source(unpack(folder, "run", tmp_path, Limits()), LOG).url == "https://example.org/log"


def test_an_invalid_byte_in_failure_text_leaves_the_score_of_fselect(db, tmp_path):
    assert not all(test.isascii() for test in files.counted(FSELECT))
    document = files.evaluation(files.records(task=FSELECT), {"text": "BYTE"})
    data = json.dumps(document, ensure_ascii=False).encode().replace(b"BYTE", b"\xff", 1)
    site.imported(files.run_folder(tmp_path / "run", {FSELECT: data}))
    result = site.result(task=FSELECT)
    assert (result.passed, result.total) == (3115, 3115)
