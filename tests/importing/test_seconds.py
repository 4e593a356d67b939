"""Wall-clock seconds, from the files to the pages, the API and exports."""

import pytest
from django.core.management import CommandError

from leaderboard.formats.bundle import unpack
from leaderboard.formats.import_options import ImportOptions
from leaderboard.formats.limits import Limits
from leaderboard.formats.reader import read_results
from leaderboard.importing.local_files import import_results
from leaderboard.models import Result, Revision
from tests.support import files, site
from tests.support.real import CMATRIX, GRON, SEQTK

SCORES = {GRON: 0.5, SEQTK: 1, CMATRIX: 0.1}
TABLE = (
    "task,score,wall_clock_seconds,cost,calls,tokens,model\n"
    f"{GRON},0.5,517,1.5,7,900,M\n"
    f"{SEQTK},1,7500,2,8,1000,M\n"
)
# This is the hash that the first release, which did not read seconds, gives TABLE.
RELEASED_HASH = "db59bc107bf530bc8063eb5774549bcfd73cf7cdf9b4159dfae39e14b1e92914"


@pytest.fixture
def read_all(tmp_path):
    catalogue = {task: files.suite(task) for task in SCORES}

    def read(path):
        return read_results(unpack(path, path.name, tmp_path, Limits()), catalogue)

    return read


@pytest.fixture
def read_table(read_all, tmp_path):
    def read(text):
        [submission] = read_all(files.write(tmp_path / "table.csv", text))
        return submission

    return read


@pytest.fixture
def timed_run(db, tmp_path):
    site.imported(files.run_folder(tmp_path / "run", score=SCORES, seconds={GRON: 517.25, SEQTK: 7500}))


def seconds_of(submission):
    return {task: result.metrics.get("seconds") for task, result in submission.results.items()}


def test_the_api_gives_and_sorts_by_seconds(timed_run, api):
    rows = api("runs/run/results/", ordering="-seconds")["results"]
    assert [row["seconds"] for row in rows[:3]] == [7500, 517.25, None]
    assert api(f"runs/run/results/{GRON}/")["seconds"] == 517.25
    assert api(f"tasks/{GRON}/results/", ordering="seconds")["results"][0]["seconds"] == 517.25


def test_the_runs_page_sorts_by_seconds(timed_run, client):
    assert "ordering=seconds" in client.get("/runs/run/").text
    page = client.get("/runs/run/?ordering=seconds").text
    assert page.index("8 min 37 s") < page.index("2 h 5 min")


@pytest.mark.parametrize("address", ["/runs/run/", f"/tasks/{GRON}/", f"/runs/run/tasks/{GRON}/"])
@pytest.mark.parametrize("seconds", [{GRON: 517}, {}])
def test_a_page_shows_time_only_where_there_is_some(db, client, tmp_path, address, seconds):
    site.imported(files.run_folder(tmp_path / "run", score=SCORES, seconds=seconds))
    text = site.text_of(client.get(address).text)
    assert "Tokens" in text
    assert (" Time " in text.replace("Time limit", "")) == bool(seconds)
    assert ("8 min 37 s" in text) == bool(seconds)


def test_seconds_survive_an_export(timed_run, tmp_path):
    site.command("export_results", "run", "--output", tmp_path / "entry.zip")
    site.imported(tmp_path / "entry.zip", id="again")
    assert site.result("again").seconds == 517.25


@pytest.mark.parametrize(
    "header", ["seconds", "wall_clock_seconds", "Time (s)", "durationSeconds", "Runtime in sec"]
)
def test_a_header_that_states_seconds_is_read(read_table, header):
    assert seconds_of(read_table(f"task,score,{header}\n{GRON},1,517\n")) == {GRON: 517}


@pytest.mark.parametrize("header", ["time", "times", "duration", "Duration (min)", "time_ms", "seconds (k)"])
def test_no_unit_is_guessed(read_table, header):
    submission = read_table(f"task,score,{header}\n{GRON},1,517\n")
    assert seconds_of(submission) == {GRON: None}
    assert not submission.has_later_columns


@pytest.mark.parametrize("cell", ["-1", "timeout", "0:08:37", "NaN", "50%", '"1,234"'])
def test_an_unusable_cell_is_left_out_with_a_warning(read_table, cell):
    submission = read_table(f"task,score,seconds\n{GRON},1,{cell}\n{SEQTK},1,9\n")
    assert seconds_of(submission) == {GRON: None, SEQTK: 9}
    [warning] = submission.warnings
    assert warning.startswith("Left out unusable seconds. table.csv, line 2, seconds:")


def test_a_doubled_column_is_left_out_with_a_warning(read_table):
    submission = read_table(f"task,score,seconds,Seconds\n{GRON},1,5,6\n")
    assert seconds_of(submission) == {GRON: None}
    assert "more than once: seconds and Seconds" in submission.warnings[0]


def test_rows_that_differ_only_in_seconds_are_repeats(read_table):
    submission = read_table(f"task,score,seconds\n{GRON},1,5\n{GRON},1,6\n,,11\n")
    assert submission.warnings == ["Skipped the lines that repeat an earlier one: 3."]


def test_seconds_do_not_decide_the_decimal_mark_of_other_columns(read_table):
    submission = read_table(f"task;score;cost;seconds\n{GRON};0,5;1,234;12.5\n")
    assert submission.results[GRON].metrics == {"cost": 1.234, "seconds": 12.5}


@pytest.mark.parametrize(
    "content", ["", "[1, 2]", '{"a": ', {GRON: "8 min"}, {GRON: -1}, {GRON: {"agent": 5}}]
)
def test_an_unusable_stats_file_is_left_out_with_a_warning(read_all, tmp_path, content):
    [submission] = read_all(files.run_folder(tmp_path / "run", score={GRON: 1}, seconds=content))
    assert seconds_of(submission) == {GRON: None}
    [warning] = submission.warnings
    assert warning.startswith("Left out unusable seconds. _stats/seconds.json")


def test_two_stats_files_that_differ_are_left_out_with_a_warning(read_all, tmp_path):
    folder = files.run_folder(tmp_path / "run", score={GRON: 1}, seconds={GRON: 1})
    files.write(folder / "seconds.json", {GRON: 2})
    [submission] = read_all(folder)
    assert seconds_of(submission) == {GRON: None}
    assert "differ" in submission.warnings[0]


def test_a_table_keeps_the_hash_that_the_first_release_gave_it(read_table):
    timed = read_table(TABLE)
    assert timed.first_release_hash == RELEASED_HASH != timed.content_hash
    untimed = read_table(TABLE.replace("wall_clock_seconds", "notes"))
    assert untimed.first_release_hash == RELEASED_HASH
    assert untimed.content_hash != timed.content_hash


def test_check_scores_compares_seconds_only_where_they_were_stored(timed_run):
    Result.objects.filter(task=GRON).update(seconds=1)
    with pytest.raises(CommandError):
        site.command("check_scores")
    Result.objects.update(seconds=None)
    site.command("check_scores")


def test_check_scores_finds_a_tables_run_by_its_earlier_hash(db, read_all, tmp_path):
    table = files.write(tmp_path / "table.csv", TABLE + f"{GRON},0.1,5,1,1,1,N\n{SEQTK},0.2,6,1,1,1,N\n")
    import_results(table, ImportOptions())
    Result.objects.update(seconds=None)
    for submission in read_all(table):
        revisions = Revision.objects.filter(content_hash=submission.content_hash)
        assert revisions.update(content_hash=submission.first_release_hash) == 1
    site.command("check_scores")


def test_a_table_that_the_first_release_imported_is_already_there(db, read_all, tmp_path):
    table = files.write(tmp_path / "table.csv", TABLE)
    site.imported(table)
    [submission] = read_all(table)
    Revision.objects.filter(content_hash=submission.content_hash).update(content_hash=RELEASED_HASH)
    Result.objects.update(seconds=None)
    assert site.imported(table).keeps_published_revision
    run = site.imported(table, replace=True).run
    assert site.result(run.id).seconds is not None


def test_a_table_that_gains_a_seconds_column_has_other_results(db, tmp_path):
    site.imported(files.write(tmp_path / "untimed.csv", TABLE.replace("wall_clock_seconds", "notes")))
    timed = files.write(tmp_path / "timed.csv", TABLE)
    with pytest.raises(CommandError, match="already has other results"):
        site.command("import_results", timed)
    run = site.imported(timed, replace=True).run
    assert site.result(run.id).seconds is not None
