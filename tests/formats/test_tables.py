import openpyxl
import pytest

from leaderboard.core.errors import LeaderboardError
from tests.support import files
from tests.support.real import CMATRIX, GRON, SEQTK

CLEAN = f"task,score,cost,calls,tokens\n{GRON},0.715,1234.5,12,20253\n{SEQTK},1,0.25,1100,7\n"


@pytest.fixture
def table(tmp_path):
    return lambda text, name="table.csv": files.write(tmp_path / name, text)


def values(submission):
    return {
        task: (r.score, *map(r.metrics.get, ("cost", "calls", "tokens")))
        for task, r in submission.results.items()
    }


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",", "\t"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\r\n").encode("utf-16"),
        CLEAN.replace(",", " , ").upper(),
        "sep=;\n"
        + CLEAN.replace(",", ";").replace(".715", ",715").replace(".5;", ",5;").replace("0.25", "0,25"),
        f'Results, "final\n\n;;\nInstance ID;Pass Rate;Cost (USD);API calls;Total tokens\n\n'
        f"{GRON};71,5 %;1.234,50;12;20.253\n"
        f";;;;\n{SEQTK};100%;0,25;1.100;7\n",
        f"tokens,n_calls,Cost $,name,task_id,Score (%)\n"
        f'"20,253",12.0,"$1,234.50",x,{GRON},71.5\n7,1 100,$.25,y,{SEQTK},100\n',
        f"| task | score | cost | calls | tokens |\n| {GRON} | 7.15e-1 | 1234.5 | 12 | 20253 |\n"
        f"| {SEQTK} | 1 | .25 | 1100 | 7 |",
        f"task,passed,total,cost,calls,tokens\n{GRON},143,200,1234.5,12,20253\n{SEQTK},429,429,0.25,1100,7\n",
    ],
)
def test_however_it_was_saved_a_table_gives_the_same(read, table, text):
    assert values(read(table(text))) == {GRON: (0.715, 1234.5, 12, 20253), SEQTK: (1, 0.25, 1100, 7)}


def test_a_workbook_with_notes_a_title_and_percent_cells(read, table, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet("Results")
    for row in (
        ["A title"],
        [],
        CLEAN.split()[0].split(","),
        [GRON, 0.715, 1234.5, 12, 20253],
        [SEQTK, 1, "0.25", 1100, 7],
    ):
        sheet.append(row)
    sheet["B4"].number_format = sheet["B5"].number_format = "0.0%"
    book.save(tmp_path / "book.xlsx")
    assert values(read(tmp_path / "book.xlsx")) == values(read(table(CLEAN)))


def workbook_of_one_result(*, score=0.75, cost=2):
    book = openpyxl.Workbook()
    book.active.append(["task", "score", "cost"])
    book.active.append([GRON, score, cost])
    return book


@pytest.mark.parametrize("number_format", ['0.0"%"', '0.0" %"', r"0.0\%"])
def test_a_percent_sign_that_is_only_displayed_does_not_scale_a_cell(read, tmp_path, number_format):
    book = workbook_of_one_result(score=75)
    book.active["B2"].number_format = number_format
    book.save(tmp_path / "book.xlsx")
    assert read(tmp_path / "book.xlsx").results[GRON].score == 0.75


@pytest.mark.parametrize("number_format", ["0.00 €", "[$₹-4009] 0.00", "[$CHF] 0.00"])
def test_a_cell_in_another_currency_is_refused(read, tmp_path, number_format):
    book = workbook_of_one_result()
    book.active["C2"].number_format = number_format
    book.save(tmp_path / "book.xlsx")
    with pytest.raises(LeaderboardError, match="should be in US dollars"):
        read(tmp_path / "book.xlsx")


@pytest.mark.parametrize("number_format", ["[$$-409]0.00", "[$USD] 0.00", "[$-409]0.00", r"0.00\ _€"])
def test_a_cell_in_dollars_is_read(read, tmp_path, number_format):
    book = workbook_of_one_result()
    book.active["C2"].number_format = number_format
    book.save(tmp_path / "book.xlsx")
    assert read(tmp_path / "book.xlsx").results[GRON].metrics["cost"] == 2


def test_a_fault_in_a_sheet_that_is_not_read_refuses_nothing(read, tmp_path):
    book = workbook_of_one_result()
    book.create_sheet("Old").append(["task", "score", "score"])
    book.save(tmp_path / "book.xlsx")
    assert "Only the first table is read, and not the sheet Old." in read(tmp_path / "book.xlsx").warnings


def test_a_table_beside_a_manifest(read, tmp_path):
    files.write(files.run_folder(tmp_path / "run") / "results.csv", CLEAN)
    submission = read(files.packed(tmp_path / "run"))
    assert (submission.manifest.submission_id, submission.evidence) == ("run", "task_scores")


def test_a_column_with_a_value_above_one_is_percent_and_says_so(read, table):
    submission = read(table(f"task,score\n{GRON},71.5\n{SEQTK},0.5\n{CMATRIX},\n"))
    assert [result.score for result in submission.results.values()] == [0.715, 0.005, None]
    assert "read as percentages" in submission.warnings[0]


def test_passed_and_total_are_more_exact_than_a_rounded_score(read, table):
    assert read(table(f"task,score,passed,total\n{GRON},1.00,223,224")).results[GRON].score == 223 / 224


@pytest.mark.parametrize(
    ("header", "rows", "message"),
    [
        (
            "score,passed,total",
            ["50,112,224", "0.5,200,400"],
            "line 3: the score 0.5 contradicts 200 passed of 400",
        ),
        ("score", ["71.5%", "0.5"], "line 3: the score 0.5 has no % sign"),
        ("score", ["101"], "line 2: the score 101 is above 100%"),
        ("score", ["NaN"], "line 2, score: “NaN” should be a finite number"),
        ("score,cost", ["1,inf"], "line 2, cost: “inf”"),
        ("score,cost", ["1,-2"], "line 2, cost: “-2”"),
        ("score,cost", ['1,"1,234"'], "may mean thousands or decimals"),
        ("score,cost", ["1,€2"], "US dollars"),
        ("score", ["false"], "“false”"),
        ("score", ["0,75"], "line 2, has more cells than the header"),
        ("score", ['"0.7'], "cut off"),
        ("score", [""], "has no scores"),
        ("score,Score", ["1,0"], "more than once"),
        ("passed,total", ["5,4"], "5 passed of 4 is impossible"),
        ("passed,total", ["5,"], "not of how many"),
        ("passed,total", ["0.5,4"], "a whole number"),
        ("Score (old),score (new)", ["1,0"], "more than once"),
        ("score,Cost (EUR)", ["1,2"], "Use US dollars"),
        ("score,tokens_k", ["1,2"], "plain counts"),
        ("score,cost,calls", ["1,2,3", "0."], "cut off: line 3"),
        ("score,cost", ["x,y"], "cost: “y”"),
        ("grade", ["1"], "needs a header"),
    ],
)
def test_a_bad_table_is_refused_with_its_line(read, table, header, rows, message):
    lines = [f"task,{header}", *(f"{task},{row}" for task, row in zip((GRON, SEQTK), rows, strict=False))]
    with pytest.raises(LeaderboardError, match=r"table\.csv") as caught:
        read(table("\n".join(lines)))
    assert message in str(caught.value)


@pytest.mark.parametrize(
    ("header", "keys", "ids"),
    [
        ("model,run_name", ["A,1", "A,2", "B (high),3", "B (high),4"], ["a", "b-high"]),
        ("model,run", ["A,1", "A,1", "A,2", "A,2"], ["a-1", "a-2"]),
        ("model,effort", ["A,low", "A,low", "A,max", "A,max"], ["a-low", "a-max"]),
        ("run_id", ["First_1", "First_1", "Second", "Second"], ["First_1", "Second"]),
    ],
)
def test_where_tasks_repeat_a_column_splits_the_table(read_all, table, header, keys, ids):
    rows = [f"{task},0.{n},{key}" for n, (task, key) in enumerate(zip([GRON, SEQTK] * 2, keys, strict=True))]
    runs = read_all(table("\n".join([f"task,score,{header}", *rows])))
    assert [run.manifest.submission_id for run in runs] == ids
    assert [[result.score for result in run.results.values()] for run in runs] == [[0, 0.1], [0.2, 0.3]]
    assert runs[0].content_hash != runs[1].content_hash


def test_a_repeat_that_no_column_explains_is_refused(read, table):
    with pytest.raises(LeaderboardError, match=f"has {GRON} on lines 2, 4"):
        read(table(f"task,score,run_name\n{GRON},1,a\n{SEQTK},1,b\n{GRON},0,c\n"))


def test_totals_and_copied_lines_are_skipped_with_a_warning(read, table):
    submission = read(table(f"task,score\n{GRON},0.5\n{GRON},0.5\nMean,0.5\n"))
    assert (list(submission.results), len(submission.warnings)) == ([GRON], 2)


def test_the_right_column_among_lookalikes(read, table):
    header = "id,name,passed,reward,test_pass_pct,cost (input),cost (total)"
    assert values(read(table(f"{header}\n1,{GRON},False,0,71.5,1,3\n"))) == {GRON: (0.715, 3, None, None)}


def test_the_noise_of_a_sum_does_not_make_a_column_percent(read, table):
    scores = read(table(f"task,score\n{GRON},1.0000000000000002\n{SEQTK},0.5\n")).results
    assert [result.score for result in scores.values()] == [1, 0.5]


def test_a_split_never_mixes_models_and_adding_a_run_leaves_the_others_as_they_were(read_all, table):
    rows = "".join(f"{task},0.5,{key}\n" for key in ("A,1", "A,2") for task in (GRON, SEQTK))
    before = read_all(table(f"task,score,model,run\n{rows}"))
    after = read_all(table(f"task,score,model,run\n{rows}{CMATRIX},1,B,1\n{CMATRIX},1,A,2\n"))
    assert [run.manifest.submission_id for run in after] == ["a-1", "a-2", "b-1"]
    assert after[0].content_hash == before[0].content_hash
