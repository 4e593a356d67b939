"""A table's columns are read for what they mean, and a table that could mean two things is refused."""

import json

import pytest

from leaderboard.core.errors import LeaderboardError
from leaderboard.core.problems import Code
from tests.support import files
from tests.support.real import GRON, SEQTK

ROWS = [
    {"instance_id": GRON, "score": 0.9, "cost": 1.234},
    {"instance_id": SEQTK, "score": 0.5, "cost": None},
]


@pytest.fixture
def read_rows(read, tmp_path):
    """Returns a function that reads a table of gron and seqtk, beside a manifest with the given set-up."""

    def read_table(header, *rows, **set_up):
        lines = [f"task,{header}", *(f"{task},{row}" for task, row in zip((GRON, SEQTK), rows, strict=False))]
        files.write(tmp_path / "run/submission.yaml", files.manifest() | {"setup": set_up})
        files.write(tmp_path / "run/table.csv", "\n".join(lines))
        return read(tmp_path / "run")

    return read_table


def scores_of(submission):
    return [result.score for result in submission.results.values()]


@pytest.mark.parametrize(
    ("header", "rows", "message"),
    [
        ("score,pass_rate", ["1,1.0", "0,0.97"], "score and pass_rate, which differ at line 3"),
        ("accuracy,score", ["99.8%,1.00"], "score and accuracy"),
        ("score,pass_rate", ["0.5,0.5", ",0.2"], "score and pass_rate"),
        ("passed,tests_passed,total", ["0,200,224"], "passed and tests_passed"),
        ("passed,total,n_tests", ["200,224,233"], "total and n_tests"),
        ("score,resolved", ["0.42,True"], "line 2: the score is 42.0%, but resolved is True"),
        ("passed,total,solved", ["224,224,no"], "but solved is no"),
    ],
)
def test_columns_that_contradict_each_other_are_refused(read_rows, header, rows, message):
    with pytest.raises(LeaderboardError, match=message) as caught:
        read_rows(header, *rows)
    assert caught.value.code is Code.AMBIGUOUS


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("score,percent", "0.715,71.5"),
        ("score,pass_rate", "0.715,0.72"),
        ("score,accuracy", "0.715,high"),
        ("score,accuracy,passed,total", "0.715,0,143,200"),
        ("score,resolved", "0.715,160"),
    ],
)
def test_columns_that_do_not_contradict_each_other_are_read(read_rows, header, row):
    assert scores_of(read_rows(header, row)) == [0.715]


def test_two_columns_for_a_metric_say_which_is_read(read_rows):
    submission = read_rows("score,output_tokens,total_tokens", "1,5,900")
    assert submission.results[GRON].metrics == {"tokens": 900}
    assert submission.warnings[0].endswith("The column total_tokens is read.")


@pytest.mark.parametrize("full_score", ["1.00", "1", "100%", "100.0"])
def test_a_score_that_was_rounded_up_is_no_solve(read_rows, full_score):
    submission = read_rows("score,resolved", f"{full_score},False", f"{full_score},TRUE")
    assert scores_of(submission) == [223 / 224, 1]
    assert "rounded up" in submission.warnings[-1]


def test_a_score_that_was_rounded_up_is_not_almost(read_rows):
    assert scores_of(read_rows("score,almost_resolved", "0.95,no", "1,no")) == [212 / 224, 1]


def test_a_table_whose_costs_are_all_zero_has_no_cost(read_rows):
    submission = read_rows("score,cost", "1,0", "1,$0.00")
    assert [result.metrics for result in submission.results.values()] == [{}, {}]
    assert "Every cost is 0" in submission.warnings[0]
    assert read_rows("score,cost", "1,0", "1,2").results[GRON].metrics == {"cost": 0}


@pytest.mark.parametrize(
    ("header", "cell", "field_name", "value"),
    [
        ("Time limit (hours)", "48", "time_limit_hours", 48),
        ("wall_time_limit_seconds", "172800", "time_limit_hours", 48),
        ("time_limit", "90 min", "time_limit_hours", 1.5),
        ("attempts", "5", "attempts", 5),
        ("Internet access", "yes", "internet", True),
        ("internet", "n/a", "internet", None),
        ("network", "none", "internet", False),
        ("no_internet", "False", "internet", True),
        ("inference_mode", "no-internet-local-tools", "internet", False),
        ("inference_mode", "open_internet", "internet", True),
        ("mode", "fast", "internet", None),
        ("customPrompt", "1", "custom_prompt", True),
        ("test_feedback", "false", "test_feedback", False),
    ],
)
def test_the_set_up_is_read_from_columns(read_rows, header, cell, field_name, value):
    submission = read_rows(f"score,{header}", f"1,{cell}")
    assert getattr(submission.manifest, field_name) == value
    assert submission.warnings == []


def test_a_time_limit_without_a_unit_is_not_guessed(read_rows):
    submission = read_rows("score,time_limit", "1,360")
    assert submission.manifest.time_limit_hours is None
    assert "“360” should be a time with its unit" in submission.warnings[0]


@pytest.mark.parametrize("in_manifest", [True, False])
def test_a_contradiction_of_the_manifest_hides_no_departure(read_rows, in_manifest):
    submission = read_rows("score,internet", f"1,{not in_manifest}", internet=in_manifest)
    assert submission.manifest.internet is True
    assert "table.csv contradicts the manifest: setup.internet" in submission.warnings[0]


@pytest.mark.parametrize("hours", [2, 48])
def test_a_time_limit_that_is_not_standard_outweighs_the_standard_one(read_rows, hours):
    submission = read_rows("score,time_limit_hours", f"1,{hours}", time_limit_hours=6)
    assert submission.manifest.time_limit_hours == hours


def test_rows_that_differ_in_their_set_up_say_so(read_rows):
    submission = read_rows("score,time_limit_h", "1,6", "1,48")
    assert submission.manifest.time_limit_hours == 48
    assert "differ in setup.time_limit_hours (6, 48)" in submission.warnings[0]


@pytest.mark.parametrize(
    ("file_name", "text"),
    [
        ("list.json", json.dumps(ROWS, indent=1)),
        ("download", json.dumps(ROWS)),
        ("wrapped.json", json.dumps({"tags": ["a"], "notes": [{"by": "me"}], "rows": ROWS})),
        ("rows.jsonl", "\r\n\r\n".join(map(json.dumps, ROWS))),
        ("rows.json", "\n".join(map(json.dumps, ROWS))),
        ("by-task.json", json.dumps({GRON: {"score": 0.9, "cost": 1.234}, SEQTK: {"score": 0.5}})),
        ("pandas.json", json.dumps({key: {"0": ROWS[0][key], "1": ROWS[1][key]} for key in ROWS[0]})),
    ],
)
def test_a_table_may_be_json(read, tmp_path, file_name, text):
    submission = read(files.write(tmp_path / file_name, text))
    assert scores_of(submission) == [0.9, 0.5]
    assert [result.metrics for result in submission.results.values()] == [{"cost": 1.234}, {}]


def test_a_json_table_beside_a_manifest(read, tmp_path):
    files.write(files.run_folder(tmp_path / "run") / "results.json", ROWS)
    files.write(tmp_path / "run/config.json", {"temperature": 1})
    submission = read(tmp_path / "run")
    assert (submission.manifest.submission_id, scores_of(submission)) == ("run", [0.9, 0.5])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (json.dumps([ROWS[0], {"instance_id": SEQTK, "score": "high"}]), "row 2, score: “high”"),
        (json.dumps({"first": ROWS, "second": ROWS}), r"several tables \(first, second\)"),
        (json.dumps([{"name": "a"}]), "A table needs a header"),
        (f'{json.dumps(ROWS[0])}\n{{"instance_id": "a', "line 2, is cut off: the JSON stops unfinished[.]"),
    ],
)
def test_a_bad_json_table_is_refused_with_its_place(read, tmp_path, text, message):
    with pytest.raises(LeaderboardError, match=message):
        read(files.write(tmp_path / "table.json", text))


def test_a_long_cell_in_an_unused_column_is_read(read_rows):
    assert scores_of(read_rows("score,log", "0.5," + "x" * 200 * 2**10, '1,"' + "line\n" * 10**5 + '"')) == [
        0.5,
        1,
    ]


@pytest.mark.parametrize(
    ("header", "row"),
    [("score,passed,tests_passed", "0.5,112,112"), ("score,passed,tests_passed,total", "0.5,112,112,")],
)
def test_equal_counts_without_a_total_are_not_said_to_differ(read_rows, header, row):
    submission = read_rows(header, row)
    assert scores_of(submission) == [0.5]
    assert "which differ" not in str(submission.warnings)


def test_a_second_total_in_an_unattempted_row_is_no_contradiction(read_rows):
    assert scores_of(read_rows("passed,total,n_tests", "112,224,224", ",224,224")) == [0.5, None]


@pytest.mark.parametrize(
    ("header", "rows", "column"),
    [
        ("score,tests_passed,total,pass", ["0.5,112,224,0", ",,224,0"], "tests_passed"),
        ("score,passed,total,n_tests", ["0.5,112,224,233", ",,224,233"], "total"),
    ],
)
def test_counts_that_the_score_confirms_are_read_with_a_warning(read_rows, header, rows, column):
    submission = read_rows(header, *rows)
    assert scores_of(submission) == [0.5, None]
    assert f"which differ at line 2. The column {column} is read." in str(submission.warnings)


def test_a_json_wrapper_gives_its_names_and_set_up_to_the_rows_that_lack_them(read, tmp_path):
    wrapper = {"model": "Wrapped", "effort": "high", "internet": True, "time_limit_hours": 48, "cost": 99}
    rows = [{"task": task, "score": 0.5, "reasoning_effort": "low"} for task in (GRON, SEQTK)]
    submission = read(files.write(tmp_path / "table.json", json.dumps(wrapper | {"results": rows})))
    manifest = submission.manifest
    assert (manifest.model, manifest.effort) == ("Wrapped", "low")
    assert (manifest.internet, manifest.time_limit_hours) == (True, 48)
    assert submission.results[GRON].metrics == {}
