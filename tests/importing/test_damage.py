"""A damaged file is refused by name, or else its damage stays within the figures that it holds."""

import gzip
import io
import json
import tarfile
import zipfile
from dataclasses import dataclass, field
from xml.etree import ElementTree

import openpyxl
import pytest
import yaml
from django.db import transaction
from hypothesis import given
from hypothesis import strategies as st

from leaderboard.core.errors import LeaderboardError
from leaderboard.formats.import_options import ImportOptions
from leaderboard.importing.local_files import import_results
from leaderboard.models import Result, Revision, Run
from tests.support import files
from tests.support.real import GRON, SEQTK

pytestmark = [pytest.mark.django_db, pytest.mark.sqlite_only]

EVAL = f"{GRON}/{GRON}.eval.json"
LOG = f"{GRON}/{GRON}.eval.log.json"
TABLE = [
    ["task", "model", "score", "passed", "total", "cost"],
    [GRON, "A", 0.5, 112, 224, 1.5],
    [SEQTK, "B", 1, 9, 9, 2],
]

# The intact run and the intact table give these figures. A task without one has no entry.
RUN_FIGURES = {
    (GRON, "passed"): 1,
    (GRON, "tokens"): 12,
    (SEQTK, "reported_score"): 0.5,
}
TABLE_FIGURES = {
    (GRON, "reported_score"): 0.5,
    (GRON, "passed"): 112,
    (GRON, "cost"): 1.5,
    (SEQTK, "reported_score"): 1,
    (SEQTK, "passed"): 9,
    (SEQTK, "cost"): 2,
}

# Each of these means something to a parser of text, JSON, YAML or CSV.
TROUBLESOME_BYTES = [
    *(b"\0", b"\xff", b"\\ud800", b"\\u0000"),
    *(b'"', b",", b"\n", b"{}", b"[", b"*a"),
    *(b"-", b"e999", b"NaN", b"null", b"9" * 30),
]
REST_OF_THE_FILE = 10**6


@dataclass(frozen=True)
class Edit:
    # 0 is the start of the file, and 1000 is its end.
    position: int
    removed_bytes: int
    inserted: bytes


edit_lists = st.lists(
    st.builds(
        Edit,
        position=st.sampled_from(range(1001)),
        removed_bytes=st.sampled_from([0, 0, 1, 3, REST_OF_THE_FILE]),
        inserted=st.sampled_from(TROUBLESOME_BYTES) | st.binary(max_size=3),
    ),
    min_size=1,
    max_size=3,
)


def damaged(content, edits):
    for edit in edits:
        start = edit.position * len(content) // 1000
        content = content[:start] + edit.inserted + content[start + edit.removed_bytes :]
    return content


@pytest.fixture(autouse=True)
def _no_published_rows(db):
    """Empties the official board, because each of the many imports here would rank its rows again."""
    Run.objects.update(withdrawn=True)


@pytest.fixture
def run(tmp_path):
    """Returns a run folder with one file of every kind."""
    passing_test, failing_test = files.counted()[:2]
    manifest = files.manifest("run", release_date="2026-01-02") | {"setup": {"attempts": 2}}
    evaluation = files.evaluation(
        [(passing_test, "passed"), (failing_test, "failure")], error_code="oops", test_branch_errors={}
    )
    scores = {GRON: {passing_test: True}, SEQTK: 0.5}
    folder = files.run_folder(tmp_path / "run", {GRON: evaluation}, manifest, score=scores, tokens={GRON: 12})
    files.write(folder / LOG, {"failures": {failing_test: {"message": "No."}}})
    files.write(folder / "pointer.yaml", {"source": "https://example.org/", "commit": "abc"})
    corrections = {"strikes": {GRON: {failing_test: "Why"}}, "disqualifications": {SEQTK: "Why"}}
    files.write(folder / "corrections.json", corrections)
    return folder


@pytest.fixture
def run_files(run):
    """Returns the content of each of the run's files, by its name."""
    paths = sorted(path for path in run.rglob("*") if path.is_file())
    return {str(path.relative_to(run)): path.read_bytes() for path in paths}


# The archives are built without the time of day, so that an edit hits the same bytes in every test run.
def as_zip(members):
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return output.getvalue()


def as_tar(members):
    output = io.BytesIO()
    with tarfile.open(fileobj=output, mode="w") as archive:
        for name, content in members.items():
            header = tarfile.TarInfo(name)
            header.size = len(content)
            archive.addfile(header, io.BytesIO(content))
    return output.getvalue()


def as_tar_gz(members):
    return gzip.compress(as_tar(members), mtime=0)


@pytest.fixture
def workbook_parts():
    """Returns the files inside a workbook of TABLE, but for the one that says when it was saved."""
    workbook = openpyxl.Workbook()
    for row in TABLE:
        workbook.active.append(row)
    output = io.BytesIO()
    workbook.save(output)
    with zipfile.ZipFile(output) as archive:
        return {name: archive.read(name) for name in archive.namelist() if name != "docProps/core.xml"}


@dataclass
class Outcome:
    refusal: str = ""
    warnings: list = field(default_factory=list)
    # This maps a task and a field of its Result to the stored value.
    figures: dict = field(default_factory=dict)


def stored_figures():
    figures = {}
    for result in Result.objects.all():
        assert result.score is None or 0 <= result.score <= 1
        for name in ("reported_score", "passed", "tokens", "cost"):
            value = getattr(result, name)
            if value is not None:
                assert 0 <= value < float("inf")
                figures[result.task_id, name] = value
    return figures


def try_import(path):
    """Imports the path, checks what must hold whatever the damage, and takes the import back."""
    revisions_before = Revision.objects.count()
    with transaction.atomic():
        try:
            imported_runs = import_results(path, ImportOptions.from_values({"model": "Model"}))
        except LeaderboardError as error:
            assert Revision.objects.count() == revisions_before
            return Outcome(refusal="\n".join(error.messages))
        assert Revision.objects.count() == revisions_before + len(imported_runs) > revisions_before
        warnings = [str(warning) for run in imported_runs for warning in run.plan.warnings]
        outcome = Outcome(warnings=warnings, figures=stored_figures())
        transaction.set_rollback(True)
    return outcome


def is_well_formed(name, content):
    """Says whether a parser other than the site's own can read the file."""
    parse = yaml.safe_load if name.endswith(".yaml") else json.loads
    try:
        parse(content.decode(errors="replace"))
    except (ValueError, yaml.YAMLError):
        return False
    return True


def without(figures, field_names):
    return {(task, name): value for (task, name), value in figures.items() if name not in field_names}


def test_the_intact_inputs_give_their_figures(tmp_path, run, run_files, workbook_parts):
    assert try_import(run).figures == RUN_FIGURES
    for name, pack in {"run.zip": as_zip, "run.tar": as_tar, "run.tar.gz": as_tar_gz}.items():
        assert try_import(files.write(tmp_path / name, pack(run_files))).figures == RUN_FIGURES
    assert try_import(files.write(tmp_path / "table.csv", table_as_csv())).figures == TABLE_FIGURES
    assert try_import(files.write(tmp_path / "book.xlsx", as_zip(workbook_parts))).figures == TABLE_FIGURES


def test_a_dry_run_stores_nothing(run):
    revisions_before = Revision.objects.count()
    assert import_results(run, ImportOptions(), dry_run=True)
    assert Revision.objects.count() == revisions_before


@pytest.mark.parametrize(
    ("name", "its_fields"),
    [
        pytest.param(EVAL, {"passed"}, id="eval.json"),
        pytest.param(LOG, set(), id="eval.log.json"),
        pytest.param("_stats/score.json", {"reported_score"}, id="score.json"),
        pytest.param("_stats/tokens.json", {"tokens"}, id="tokens.json"),
        pytest.param("submission.yaml", set(), id="submission.yaml"),
        pytest.param("pointer.yaml", set(), id="pointer.yaml"),
        pytest.param("corrections.json", set(), id="corrections.json"),
    ],
)
@given(edits=edit_lists)
def test_a_damaged_file_in_a_run(run, run_files, name, its_fields, edits):
    content = damaged(run_files[name], edits)
    files.write(run / name, content)
    outcome = try_import(run)
    if outcome.refusal:
        assert content != run_files[name]
        # An id can also come from a flag or a form, so its refusal quotes the id and names no file.
        is_about_the_id = name == "submission.yaml" and outcome.refusal.startswith("The run's id")
        assert name in outcome.refusal or is_about_the_id
        return
    assert without(outcome.figures, its_fields) == without(RUN_FIGURES, its_fields)
    if not is_well_formed(name, content):
        assert any(name in warning for warning in outcome.warnings)


@pytest.mark.parametrize(("name", "pack"), [("run.zip", as_zip), ("run.tar.gz", as_tar_gz)])
@given(edits=edit_lists)
def test_a_damaged_archive_with_checksums_is_refused_or_read_whole(tmp_path, run_files, name, pack, edits):
    outcome = try_import(files.write(tmp_path / name, damaged(pack(run_files), edits)))
    if outcome.refusal:
        assert name in outcome.refusal
    else:
        assert outcome.figures == RUN_FIGURES


@given(edits=edit_lists)
def test_a_damaged_tar_archive(tmp_path, run_files, edits):
    """A tar archive has checksums on its headers only, so an edit inside a member can go unnoticed."""
    content = damaged(as_tar(run_files), edits)
    outcome = try_import(files.write(tmp_path / "run.tar", content))
    if outcome.refusal:
        assert any(name in outcome.refusal for name in ["run.tar", *run_files])
    elif all(member in content for member in run_files.values()):
        assert outcome.figures == RUN_FIGURES


@pytest.mark.parametrize("rest", [b"", b"x" * 100, b"x" * 2048], ids=["cut", "cut in a header", "garbled"])
def test_a_tar_archive_that_breaks_off_after_a_member_is_refused(tmp_path, run_files, rest):
    first_member = as_tar({EVAL: run_files[EVAL]}).rstrip(b"\0")
    padding = bytes(-len(first_member) % tarfile.BLOCKSIZE)
    assert "run.tar" in try_import(files.write(tmp_path / "run.tar", first_member + padding + rest)).refusal


def test_a_tar_archive_with_an_enormous_name_is_refused(tmp_path):
    archive = files.write(tmp_path / "run.tar", as_tar({"a" * 100_000: b""}))
    assert "a header has an impossible size" in try_import(archive).refusal


def table_as_csv():
    lines = [",".join(map(str, row)) for row in TABLE]
    return "\n".join(lines).encode()


@given(edits=edit_lists)
def test_a_damaged_table(tmp_path, edits):
    content = damaged(table_as_csv(), edits)
    outcome = try_import(files.write(tmp_path / "table.csv", content))
    if outcome.refusal:
        assert "table.csv" in outcome.refusal
        return
    header, *intact_rows = table_as_csv().splitlines()
    if content.splitlines()[0] == header:
        for row in set(intact_rows) & set(content.splitlines()):
            task = row.decode().partition(",")[0]
            assert figures_on(task, outcome.figures) == figures_on(task, TABLE_FIGURES)


def figures_on(wanted_task, figures):
    return {name: value for (task, name), value in figures.items() if task == wanted_task}


@given(edits=edit_lists)
def test_a_damaged_workbook_is_refused_or_read_whole(tmp_path, workbook_parts, edits):
    outcome = try_import(files.write(tmp_path / "book.xlsx", damaged(as_zip(workbook_parts), edits)))
    if outcome.refusal:
        assert "book.xlsx" in outcome.refusal
    else:
        assert outcome.figures == TABLE_FIGURES


@pytest.mark.parametrize("part", ["xl/worksheets/sheet1.xml", "xl/workbook.xml"])
@given(edits=edit_lists)
def test_a_damaged_part_of_a_workbook(tmp_path, workbook_parts, part, edits):
    content = damaged(workbook_parts[part], edits)
    outcome = try_import(files.write(tmp_path / "book.xlsx", as_zip(workbook_parts | {part: content})))
    if outcome.refusal:
        assert "book.xlsx" in outcome.refusal
        return
    # This raises if the site has read figures from a part that is not XML.
    ElementTree.fromstring(content)
    if part == "xl/workbook.xml":
        assert outcome.figures == TABLE_FIGURES
