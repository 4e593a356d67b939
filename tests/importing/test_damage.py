"""Whatever is done to a file, the outcome is a result or our own error."""

import io
import shutil
import zipfile

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from leaderboard.core.errors import LeaderboardError
from leaderboard.formats.import_options import ImportOptions
from leaderboard.importing.local_files import import_results
from leaderboard.models import Revision
from tests.support import files
from tests.support.real import GRON, SEQTK

pytestmark = [pytest.mark.django_db, pytest.mark.sqlite_only]

ROWS = [
    ["task", "model", "score", "passed", "total", "cost"],
    [GRON, "A", 0.5, 112, 224, 1.5],
    [SEQTK, "B", 1, 9, 9, 2],
]
EVAL, LOG = f"{GRON}/{GRON}.eval.json", f"{GRON}/{GRON}.eval.log.json"
SPLINTERS = [
    b"\0",
    b"\xff",
    b'"',
    b",",
    b"\n",
    b"-",
    b"e999",
    b"NaN",
    b"null",
    b"{}",
    b"[",
    b"\\ud800",
    b"\\u0000",
    b"*a",
    b"9" * 30,
]

edits = st.lists(
    st.tuples(
        st.floats(0, 1),
        st.sampled_from([0, 0, 1, 3, 10**6]),
        st.sampled_from(SPLINTERS) | st.binary(max_size=3),
    ),
    min_size=1,
    max_size=3,
)


def damaged(data, changes):
    for where, removed, added in changes:
        at = int(where * len(data))
        data = data[:at] + added + data[at + removed :]
    return data


def full_folder(path):
    tests = files.counted()[:2]
    about = files.manifest("run", release_date="2026-01-02") | {"setup": {"attempts": 2}}
    content = files.evaluation(
        [(tests[0], "passed"), (tests[1], "failure")], error_code="oops", test_branch_errors={}
    )
    files.run_folder(
        path, {GRON: content}, about, score={GRON: {tests[0]: True}, SEQTK: 0.5}, tokens={GRON: 12}
    )
    files.write(path / LOG, {"failures": {tests[1]: {"message": "No."}}})
    files.write(path / "pointer.yaml", {"source": "https://example.org/", "commit": "abc"})
    files.write(
        path / "corrections.json", {"strikes": {GRON: {tests[1]: "Why"}}, "disqualifications": {SEQTK: "Why"}}
    )
    return path


def workbook():
    book, output = openpyxl.Workbook(), io.BytesIO()
    for row in ROWS:
        book.active.append(row)
    book.save(output)
    return output.getvalue()


def check(path):
    before = Revision.objects.count()
    try:
        reports = import_results(path, ImportOptions.of({"model": "Model"}), dry_run=True)
    except LeaderboardError as error:
        reports = error.messages
    assert reports
    assert Revision.objects.count() == before


@pytest.mark.parametrize(
    "name",
    [
        EVAL,
        LOG,
        "_stats/score.json",
        "_stats/tokens.json",
        "submission.yaml",
        "pointer.yaml",
        "corrections.json",
    ],
)
@given(changes=edits)
def test_a_damaged_file_in_a_run(tmp_path, name, changes):
    folder = full_folder(tmp_path / "run")
    files.write(folder / name, damaged((folder / name).read_bytes(), changes))
    check(folder)


@pytest.mark.parametrize("kind", ["zip", "tar", "gztar"])
@given(changes=edits)
def test_a_damaged_archive(tmp_path, kind, changes):
    path = tmp_path / shutil.make_archive(tmp_path / "packed", kind, full_folder(tmp_path / "run"))
    check(files.write(path, damaged(path.read_bytes(), changes)))


@given(changes=edits)
def test_a_damaged_table(tmp_path, changes):
    text = "\n".join(",".join(map(str, row)) for row in ROWS)
    check(files.write(tmp_path / "table.csv", damaged(text.encode(), changes)))


@pytest.mark.parametrize("part", [None, "xl/worksheets/sheet1.xml", "xl/workbook.xml"])
@given(changes=edits)
def test_a_damaged_workbook(tmp_path, part, changes):
    path = files.write(tmp_path / "book.xlsx", damaged(workbook(), changes))
    if part:
        with zipfile.ZipFile(io.BytesIO(workbook())) as whole, zipfile.ZipFile(path, "w") as copy:
            for name in whole.namelist():
                copy.writestr(name, damaged(whole.read(name), changes if name == part else []))
    check(path)
