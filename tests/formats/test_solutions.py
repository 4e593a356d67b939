import gzip
import tarfile

import pytest

from leaderboard.formats import solutions
from leaderboard.formats.solution_shape import SolutionListing, SolutionShape
from leaderboard.formats.solutions import UnreadableSolutionError, read_solution
from tests.support.solution_archives import packed_solution


def read(entries):
    return {file.path: file for file in read_solution([packed_solution(entries)])}


def listing(entries):
    return SolutionListing(read_solution([packed_solution(entries)]))


def test_each_kind_of_entry_is_told_apart_and_git_is_left_out():
    files = read(
        {
            "./src": {"type": tarfile.DIRTYPE},
            "./src/main.c": "one\ntwo",
            "executable": b"\x7fELF\0",
            "link": {"type": tarfile.SYMTYPE, "linkname": "src/main.c"},
            "pipe": {"type": tarfile.FIFOTYPE},
            ".git/config": "[core]",
        }
    )
    assert {path: (file.kind, file.line_count, file.text) for path, file in files.items()} == {
        "src/main.c": ("text", 2, "one\ntwo"),
        "executable": ("binary", None, None),
        "link": ("link", None, None),
        "pipe": ("special", None, None),
    }
    assert files["link"].link_target == "src/main.c"


def test_text_is_the_same_with_a_byte_order_mark_and_windows_line_ends():
    assert read({"a.py": b"\xef\xbb\xbfone\r\ntwo\r\n"})["a.py"].text == "one\ntwo\n"


def test_unprintable_names_stay_different():
    assert list(read({"a\n": "", "a\x01": "", "é": ""})) == [r"a\x0a", r"a\x01", "é"]


def test_small_chunks_and_a_plain_tar_give_the_same_files():
    archive = packed_solution({"a.py": "pass\n" * 3000})
    expected = list(read_solution([archive]))
    assert list(read_solution(archive[start : start + 7] for start in range(0, len(archive), 7))) == expected
    assert list(read_solution([gzip.decompress(archive)])) == expected


def test_a_large_file_is_counted_but_not_kept(monkeypatch):
    monkeypatch.setattr(solutions, "MAX_TEXT_BYTES", 100)
    file = read({"a.py": "pass\n" * 3000})["a.py"]
    assert (file.line_count, file.text) == (3000, None)


@pytest.mark.parametrize(
    ("limit", "message"),
    [("MAX_ENTRIES", "over 1 entries"), ("MAX_EXPANDED_BYTES", "expands to"), ("MAX_PATH_LENGTH", "a path")],
)
def test_an_archive_past_a_limit_is_refused(monkeypatch, limit, message):
    monkeypatch.setattr(solutions, limit, 1)
    with pytest.raises(UnreadableSolutionError, match=message):
        read({"a.py": "pass", "b.py": "pass"})


@pytest.mark.parametrize(
    "content", [b"", b"not an archive", packed_solution({"a.py": "pass"})[:-6]], ids=["empty", "text", "cut"]
)
def test_a_damaged_archive_is_refused(content):
    with pytest.raises(UnreadableSolutionError, match="damaged"):
        list(read_solution([content]))


@pytest.mark.parametrize("wrapper", ["", "workspace/"])
def test_the_shape_counts_only_source_code(wrapper):
    entries = {
        "compile.sh": "x\n" * 10,
        "src/main.rs": "x\n" * 6,
        "src/target/arm.rs": "x\n" * 2,
        "tool": "#!/usr/bin/env python3\nx\n",
        "README.md": "x\n" * 100,
        "examples/demo.py": "x\n" * 100,
        "target/debug/generated.rs": "x\n" * 100,
        "Cargo.toml": "x\n" * 100,
    }
    shape = listing({wrapper + path: text for path, text in entries.items()}).shape()
    assert shape == SolutionShape(
        file_count=8, source_files=4, source_lines=20, language="rs", largest_share=0.5
    )


def test_a_solution_without_source_code_has_no_language_or_share():
    shape = listing({"README.md": "x"}).shape()
    assert (shape.source_files, shape.language, shape.largest_share) == (0, None, None)
