import gzip
import io
import shutil
import tarfile
import zipfile

import pytest

from leaderboard.core.errors import LeaderboardError
from leaderboard.formats.tables import sheets
from tests.support import files
from tests.support.real import GRON


@pytest.mark.parametrize(
    ("limit", "value"),
    [("upload_bytes", 100), ("unpacked_bytes", 100), ("members", 2), ("parsed_bytes", 500), ("nesting", 1)],
)
@pytest.mark.parametrize("kind", ["zip", "gztar"])
def test_a_refusal_names_its_limit(read, folder, limit, value, kind):
    path = folder.parent / shutil.make_archive(folder, kind, folder)
    with pytest.raises(LeaderboardError, match=f"LEADERBOARD_MAX_{limit.upper()}"):
        read(path, **{limit: value})


def test_a_log_that_is_too_large_to_parse_is_kept(read, folder):
    files.write(folder / GRON / f"{GRON}.eval.log.json", "x" * 200_000)
    files.write(folder / GRON / f"{GRON}.traj.json", "x" * 200_000)
    assert "too large for its failure text" in read(folder, parsed_bytes=100_000).warnings[0]


def test_a_member_that_points_outside_is_refused(read, tmp_path):
    with zipfile.ZipFile(tmp_path / "run.zip", "w") as archive:
        archive.writestr("run/../../escaped.json", "{}")
    with pytest.raises(LeaderboardError, match="points outside"):
        read(tmp_path / "run.zip")
    assert not list(tmp_path.parent.rglob("escaped.json"))


@pytest.mark.parametrize("kind", ["folder", tarfile.SYMTYPE, tarfile.LNKTYPE])
def test_links_are_never_followed(read, folder, tmp_path, kind):
    outside = files.write(tmp_path / "outside.json", {GRON: 99})
    if kind == "folder":
        (folder / "_stats/calls.json").symlink_to(outside)
    else:
        with tarfile.open(tmp_path / "run.tar", "w") as archive:
            archive.add(folder, "run")
            link = tarfile.TarInfo("run/_stats/calls.json")
            link.type, link.linkname = kind, str(outside)
            archive.addfile(link, io.BytesIO())
    submission = read(folder if kind == "folder" else tmp_path / "run.tar")
    assert "calls" not in submission.results[GRON].metrics
    assert "_stats/calls.json" in submission.warnings[0]


def test_yaml_aliases_and_tags_do_nothing(read, folder):
    laughs = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 90))
    files.write(folder / "submission.yaml", laughs + "system:\n  model: !!python/name:os.getcwd Model\n")
    assert read(folder).manifest.model == "Model"
    files.write(folder / "submission.yaml", laughs + "system:\n  model: *a89\n")
    with pytest.raises(LeaderboardError, match="should be text"):
        read(folder)


@pytest.mark.parametrize("name", ["submission.yaml", "_stats/score.json"])
def test_deep_nesting_is_refused(read, folder, name):
    files.write(folder / name, '{"a": ' + "[" * 100_000 + "]" * 100_000 + "}")
    with pytest.raises(LeaderboardError, match="nested"):
        read(folder)


@pytest.mark.parametrize(
    ("rest", "message"),
    [(f"{GRON},1\n" * (sheets.MAX_ROWS + 1), "100,000 rows"), ("," * 2**21, "line of over 1 MiB")],
    ids=["rows", "line"],
)
def test_a_table_has_limits_too(read, tmp_path, rest, message):
    with pytest.raises(LeaderboardError, match=message):
        read(files.write(tmp_path / "table.csv", "task,score\n" + rest))


def test_a_lone_file_is_unpacked_no_further_than_it_could_be_parsed(read, tmp_path):
    with pytest.raises(LeaderboardError, match="LEADERBOARD_MAX_PARSED_BYTES"):
        read(files.write(tmp_path / "table.csv.gz", gzip.compress(bytes(2**22))), parsed_bytes=2**20)


def test_an_archive_that_would_grow_a_thousandfold_is_refused_by_its_header(read, tmp_path):
    header = tarfile.TarInfo("run/large")
    header.size = 2**31
    with pytest.raises(LeaderboardError, match="200 times its size"):
        read(files.write(tmp_path / "run.tar.gz", gzip.compress(header.tobuf() + bytes(2**16))))


def test_json_with_millions_of_entries_is_refused(read, folder):
    files.write(folder / "_stats/score.json", "{" + '"a":0,' * 2_000_001 + "}")
    with pytest.raises(LeaderboardError, match="2,000,000 entries"):
        read(folder)
