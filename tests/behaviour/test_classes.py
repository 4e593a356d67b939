import pytest

from leaderboard.behaviour.classes import classify_commands
from leaderboard.formats.trajectories import Action, ToolKind
from tests.support.trajectories_of_scripts import python, trajectory_of, writing


def classes_of(*commands):
    return " ".join(command.command_class for command in classify_commands(trajectory_of(*commands)))


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("ls -la && sed -n 1,80p README.md", "reading"),
        ("ls -l ./executable", "reading"),
        (python("print(open('README.md').read())"), "reading"),
        (Action(command="Read", tool=ToolKind.READ, path="README.md"), "reading"),
        ("./executable --help | head", "probing"),
        ('exe=$PWD/executable; cd "$(mktemp -d)"; timeout 2 "$exe" -h', "probing"),
        ("for c in './executable -a' './executable -b'; do eval \"$c\"; done", "probing"),
        ("tmux new-session -d -s one './executable file'", "probing"),
        (python("import subprocess\nfor a in 'xy':\n  subprocess.run(['./executable', a])"), "probing"),
        (writing("hello.c", "int main() {}") + "\n./executable hello.c", "probing"),
        (writing("main.py", "import os\nos.system('./executable')"), "writing"),
        (python("p = 'main.c'\nopen(p, 'w').write('''system(\"./executable\")''')"), "writing"),
        ("sed -i s/a/b/ src/main.rs && ./compile.sh && ./executable", "writing"),
        ("apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: main.go\n+package main\nEOF", "writing"),
        (Action(command="Write", tool=ToolKind.WRITE, path="/workspace/main.go", written="x"), "writing"),
        ("./compile.sh && ./executable -h && git status", "running"),
        ("cargo run -- -h", "running"),
        ("python3 src/main.py -h", "running"),
        ("git add . && git commit -m './executable' | head", "git"),
        (writing("/tmp/notes.py", "./executable"), "other"),
        ("echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT", "other"),
    ],
)
def test_one_command(command, expected):
    assert classes_of(command) == expected


@pytest.mark.parametrize(
    "build", ["./compile.sh", "make", "gcc main.c -o executable", "cp main.py executable"]
)
def test_a_build_replaces_the_original(build):
    assert classes_of("./executable", build + "; ./executable", "./executable") == "probing running running"


@pytest.mark.parametrize(
    "keep", ["cp executable /tmp/a", "mv ./executable /tmp/a", "cat executable > /tmp/a"]
)
def test_a_copy_stays_the_original(keep):
    assert classes_of(keep, "./compile.sh", "/tmp/a -h", "./executable").endswith("running probing running")


def test_a_link_follows_the_build():
    link = 'ln -s "$PWD/executable" /tmp/a; /tmp/a'
    assert classes_of(link, "./compile.sh", "/tmp/a") == "probing running running"


def test_a_build_elsewhere_leaves_the_original():
    assert classes_of("cd /tmp/copy && ./compile.sh && ./executable", "./executable") == "running probing"


def test_a_refused_build_leaves_the_original_and_is_no_probe():
    output = "cp: cannot create regular file 'executable': Permission denied"
    build = Action(command="./compile.sh && ./executable", output=output)
    assert classes_of(build, "./executable") == "running probing"


def test_a_script_that_was_written_earlier_is_followed():
    helper = writing("/tmp/try.py", "import subprocess, sys\nsubprocess.run(sys.argv[1:])")
    trials = writing("/tmp/try.sh", './executable "$1"')
    commands = [helper, trials, "python3 /tmp/try.py ./executable", "sh /tmp/try.sh -h"]
    assert classes_of(*commands) == "other other probing probing"


@pytest.mark.parametrize("first_line", ["echo './executable -h' >", "echo './executable -h' >>"])
@pytest.mark.parametrize("append", ["echo ls >> /tmp/try.sh", "tee -a /tmp/try.sh <<'EOF'\nls\nEOF"])
def test_a_script_that_was_written_in_pieces_is_followed_whole(first_line, append):
    assert classes_of(f"{first_line} /tmp/try.sh", append, "sh /tmp/try.sh").endswith("probing")


def test_a_script_that_was_overwritten_loses_its_earlier_lines():
    commands = ["echo './executable -h' > /tmp/try.sh", "echo ls > /tmp/try.sh 2>>log", "sh /tmp/try.sh"]
    assert classes_of(*commands) == "other other reading"


def test_a_long_option_of_the_shell_is_not_taken_for_dash_c():
    assert classes_of(writing("/tmp/try.sh", "./executable"), "bash --norc /tmp/try.sh") == "other probing"


@pytest.mark.parametrize("keep", ["cp executable README.md /tmp/kept", "mv executable README.md /tmp/kept/"])
def test_each_of_several_sources_is_copied(keep):
    assert classes_of(keep, "./compile.sh", "/tmp/kept/executable") == "other running probing"


@pytest.mark.parametrize("copy", ["install -m 755", "cp -S .bak", "cp $FLAGS"])
def test_the_value_of_an_option_is_no_source(copy):
    assert classes_of(f"{copy} executable /tmp/a", "./compile.sh", "/tmp/a") == "other running probing"


@pytest.mark.parametrize("emptying", [": > /tmp/try.sh", "> /tmp/try.sh"])
def test_a_script_that_was_emptied_loses_its_earlier_lines(emptying):
    rewrite = f"{emptying}; echo ls >> /tmp/try.sh; sh /tmp/try.sh"
    assert classes_of("echo ./executable > /tmp/try.sh", rewrite) == "other reading"


def test_appending_to_very_many_files_stops_at_the_limit_on_work():
    names = " ".join(f"f{number}" for number in range(5_000))
    commands = [f"tee {names} <<'EOF'\nx\nEOF", f"tee -a {names} <<'EOF'\n{'x' * 50_000}\nEOF"]
    created, appended = classify_commands(trajectory_of(*commands))
    assert (created.effects.is_fully_parsed, appended.effects.is_fully_parsed) == (True, False)


@pytest.mark.parametrize("command", ["make clean", "make --help", "make --version"])
def test_make_does_not_always_build(command):
    assert classes_of(command, "./executable") == "other probing"
