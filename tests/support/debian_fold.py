"""An own task whose original is Debian's `fold`, placed as in an official image, and a solution in Perl."""

from leaderboard.formats import task_files
from tests.support import files

FOLD = "debian__fold.1"
# The test `test_flaky` fails its first try in a container that has this variable.
UNLUCKY_VARIABLE = "UNLUCKY"

_DOCKERFILE = """\
ARG BASE_IMAGE
FROM $BASE_IMAGE
RUN mkdir -p /workspace && mv /usr/bin/fold /workspace/executable
"""

_TESTS = f"""\
import os
import subprocess

import pytest

TEXT = "the quick brown fox jumps over the lazy dog\\n"


def fold(*args, stdin=""):
    return subprocess.run(["/workspace/executable", *args], input=stdin, capture_output=True, text=True)


@pytest.mark.parametrize("width", range(4, 13))
def test_width(width):
    line = TEXT.strip()
    pieces = [line[start : start + width] for start in range(0, len(line), width)]
    assert fold("-w", str(width), stdin=TEXT).stdout.splitlines() == pieces


def test_spaces():
    assert fold("-s", "--width=12", stdin="one two three four\\n").stdout == "one two \\nthree four\\n"


def test_file(tmp_path):
    (tmp_path / "poem.txt").write_text("roses are red\\n")
    assert fold("-w", "5", str(tmp_path / "poem.txt")).stdout == "roses\\n are \\nred\\n"


def test_missing_file():
    assert fold("absent.txt").returncode == 1


def test_wrong_expectation():
    assert fold("-w2", stdin="abc\\n").stdout == "abc\\n"


def test_only_the_exit_code():
    assert fold(stdin="abc\\n").returncode == 0


def test_flaky():
    if os.environ.get("{UNLUCKY_VARIABLE}") and not os.path.exists("/tmp/tried"):
        os.mkdir("/tmp/tried")
        pytest.fail("bad luck")
    assert fold("-w1", stdin="ab\\n").stdout == "a\\nb\\n"
"""

# This solution takes a tab for one column, which the original does not. No test has a tab.
_SOLUTION = r"""#!/usr/bin/perl
use Getopt::Long qw(:config gnu_getopt);
my $width = 80;
GetOptions("width|w=s" => \$width, "spaces|s" => \my $at_spaces, "bytes|b" => \my $in_bytes) or exit 1;
$_ eq "-" or -r or exit 1 for @ARGV;
while (my $line = <>) {
    my $newline = chomp($line) ? "\n" : "";
    while (length $line > $width) {
        my $after_space = rindex($line, " ", $width - 1) + 1;
        print substr($line, 0, $at_spaces && $after_space || $width, ""), "\n";
    }
    print $line, $newline;
}
"""


def write_task(tasks_folder):
    """Writes the task, without a tests.json, and returns its folder."""
    folder = tasks_folder / FOLD
    files.write(folder / "task.yaml", {"language": "c"})
    files.write(folder / "Dockerfile", _DOCKERFILE)
    # This file makes eval/ pytest's root folder, so the tests' names lack the prefix "eval.".
    files.write(folder / "tests/main/eval/pytest.ini", "[pytest]\n")
    files.write(folder / "tests/main/eval/tests/test_fold.py", _TESTS)
    run_script = "#!/bin/bash\npython3 -m pytest eval/tests --junitxml=eval/results.xml -q --tb=line\n"
    files.write(folder / "tests/main/eval/run.sh", run_script)
    return folder


def write_run(run_folder):
    """Writes a run directory with the solution, and returns it."""
    source = run_folder.with_name(f"{run_folder.name}-source")
    files.write(source / "fold.pl", _SOLUTION)
    files.write(source / "compile.sh", "#!/bin/sh\ninstall fold.pl executable\n")
    task_files.write_tar_gz(task_files.paths_by_name(source), run_folder / FOLD / "submission.tar.gz")
    return files.run_folder(run_folder)
