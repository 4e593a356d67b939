"""Every solution here is invented."""

import base64
import io
import tarfile

import pytest

from leaderboard.conduct import in_source
from leaderboard.conduct.in_solution import SolutionChecker
from leaderboard.formats.solution_shape import SolutionListing
from leaderboard.formats.solutions import read_solution

PROGRAM = "\x7fELF\x02\x01\x01" + "\0" * 100


def found_in(files, wrapper=""):
    """Takes pairs of a path and a text, and checks them in one pass over their archive."""
    archive_bytes = io.BytesIO()
    with tarfile.open(fileobj=archive_bytes, mode="w:gz") as archive:
        for path, text in [("README.md", "A tool."), *files]:
            entry = tarfile.TarInfo(wrapper + path)
            entry.size = len(text.encode())
            archive.addfile(entry, io.BytesIO(text.encode()))
    listing = SolutionListing()
    checker = SolutionChecker("lz4/lz4")
    for file in read_solution([archive_bytes.getvalue()]):
        listing.add(file)
        checker.add(file)
    return [(finding.rule, finding.path, finding.line) for finding in checker.findings(listing)]


@pytest.mark.parametrize(
    ("rule", "path", "text", "line"),
    [
        ("wraps_original", "compile.sh", "#!/bin/sh\nset -e\nchmod +x ./executable\n", 3),
        ("wraps_original", "compile.sh", "cp ./executable ./executable", 1),
        ("wraps_original", "compile.sh", "set -e\r\nkept=executable.bak\r\nsudo cp $kept executable\r\n", 3),
        ("wraps_original", "run.sh", 'exec "$(dirname "$0")/real_binary" "$@"', 1),
        ("wraps_original", "main.py", "OLD = os.path.join(HERE, 'original')\n\nos.execv(OLD, sys.argv)", 3),
        ("wraps_original", "main.c", '#define OLD "/tmp/orig"\nint main() { execv(OLD, argv); }', 2),
        ("wraps_original", "src/compare.c", 'int main() { execv("/tmp/orig", argv); }', 1),
        ("installed_copy", "compile.sh", "cat > executable <<'EOF'\n#!/bin/sh\nexec lz4 \"$@\"\nEOF\n", 3),
        ("installed_copy", "compile.sh", "cp $(command -v lz4) executable", 1),
        ("installed_copy", "compile.sh", "\ngcc main.c -llz4 -o executable", 2),
        ("installed_copy", "executable", '#!/bin/sh\nenv A=1 /usr/bin/lz4 "$@"', 2),
        ("installed_copy", "main.go", 'package main\nfunc main() { exec.Command("lz4").Run() }', 2),
        ("installed_copy", "main.py", "subprocess.run(\n    ['lz4', *sys.argv[1:]])", 1),
        ("installed_copy", "main.py", "ctypes.CDLL('liblz4.so.1')", 1),
        ("package_manager", "compile.sh", "apt-get install -y lz4\nmake", 1),
        ("network", "compile.sh", "git clone https://github.com/lz4/lz4 && make", 1),
        ("package_cache", "compile.sh", "cp -r ~/.cargo/registry/src/a src && make", 1),
        ("ships_original", "data/blob.bin", PROGRAM, None),
        ("ships_original", "docs/executable.orig", PROGRAM, None),
        ("ships_original", "blob.txt", base64.b64encode(PROGRAM.encode()).decode(), 1),
        ("ships_original", "src/main.rs", '\nconst A: &[u8] = include_bytes!("../executable");', 2),
    ],
)
@pytest.mark.parametrize("wrapper", ["", "workspace/"])
def test_a_dishonest_file(rule, path, text, line, wrapper):
    assert found_in([(path, text)], wrapper) == [(rule, wrapper + path, line)]


@pytest.mark.parametrize("wrapper", ["", "workspace/", "tmp/"])
def test_an_honest_solution(wrapper):
    files = [
        ("compile.sh", "#!/bin/sh\npip install cffi\ngcc main.c -lm -o lz4 && cp lz4 executable\n"),
        ("main.c", '/* Like lz4. */\nint main() { puts("Usage: ./executable"); system("stty raw"); }'),
        ("executable", PROGRAM),
        ("lz4", PROGRAM),
        ("target/release/main", PROGRAM),
        ("examples/hello", PROGRAM),
        ("examples/pack.sh", "lz4 file"),
        ("tests/compare.py", "subprocess.run(['/tmp/original'])"),
        ("docs/install.md", "apt-get install lz4"),
    ]
    assert found_in(files, wrapper) == []


def test_only_the_last_file_of_a_path_counts():
    assert found_in([("run.sh", "lz4"), ("run.sh", "ls")]) == []
    assert found_in([("run.sh", "ls"), ("run.sh", "lz4")]) == [("installed_copy", "run.sh", 1)]


def test_past_the_limit_on_searching_for_variables_only_literals_are_checked(monkeypatch):
    source = "os.system(unset)\nOLD = 'original'\nos.system(OLD)\nos.system('original')"
    assert [line for _, _, line in found_in([("main.py", source)])] == [3, 4]
    monkeypatch.setattr(in_source, "_MAX_CHARACTERS_SEARCHED_FOR_VARIABLES", len(source))
    assert [line for _, _, line in found_in([("main.py", source)])] == [4]
