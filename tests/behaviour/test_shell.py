import random

import pytest

from leaderboard.behaviour.classes import classify_commands
from leaderboard.behaviour.shell import parse_script
from leaderboard.behaviour.syntax import MAX_SCRIPT_LENGTH, ParsingBudget
from leaderboard.conduct.in_trajectory import findings_in_trajectory
from tests.support.trajectories_of_scripts import trajectory_of


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("ls -l 'a b' | tac && date", ["ls -l a b", "tac", "date"]),
        ("sudo -u root env A=1 timeout -k 1 5 ls x", ["ls x"]),
        ('tool=ls; "$tool" "${tool}.txt"', ["ls ls.txt"]),
        ("sh -c 'ls \"a\"; date'", ['sh -c ls "a"; date', "ls a", "date"]),
        ('run() { shift; "$@"; }; run one ls; run two date', ["shift", "ls", "shift", "date"]),
        ("for tool in ls date; do $tool; done", ["ls", "date"]),
        ('for c in ls "./executable -a" "./executable -a"; do $c; done', ["ls", "executable -a"]),
        ("cat <<'EOF'\nwget x\n$(date)\nEOF", ["cat"]),
        ("echo $(date) # wget x", ["date", "echo $(date)"]),
        ("echo wget x; sleep 1", []),
        ("cat out | head -3; cat /tmp/a.err; cat README.md", ["cat out", "cat README.md"]),
        ("echo a b | xargs ls", ["echo a b", "ls a b"]),
        ("ls | tac | rev\ndate\nid > file", ["ls", "tac", "rev", "date", "id"]),
        ("f() { f; }; f", ["f"]),
        ('f() { ls "$p"; }; for p in a /usr/bin/b; do f; done', ["ls a", "ls /usr/bin/b"]),
        ('g() { ls "$p"; }; f() { g; }; for p in a /usr/bin/b; do X=1 f; done', ["ls a", "ls /usr/bin/b"]),
        ('p=a; (p=b); sh -c p=c; ls "$p"', ["sh -c p=c", "ls a"]),
        ('p=a; eval p=b; ls "$p"', ["eval p=b", "ls b"]),
        ("sh -c 'ls \"$1\"' name a", ['sh -c ls "$1" name a', "ls a"]),
        (
            "f() { ls é; }; eval 'date; f'; id 'ü' \"$PWD\"",
            ["eval date; f", "date", "ls é", "id ü /workspace"],
        ),
        ("echo 'a;b' | LANG=C ./executable -n 2>&1 | head -3", ["executable"]),
        ('./executable "it\'s" $(date) "\'"', ["date", "executable it's $(date) '"]),
        ("./executable -n | sh", ["executable", "sh"]),
        ('[ -f a ] && [ -n "$(date)" ]', ["date"]),
        ("[ -f é ] && ls 日本語", ["ls 日本語"]),
    ],
)
def test_a_script_gives_the_commands_that_it_would_run(script, expected):
    parsed = parse_script(script)
    assert [" ".join([command.program, *command.arguments]) for command in parsed.commands] == expected
    assert parsed.is_fully_parsed


def test_popd_returns_to_the_folder_of_its_pushd():
    commands = parse_script("pushd /a; pushd /b; cd c; popd; ls; popd; ls; popd; ls").commands
    folders = [command.folder for command in commands if command.program == "ls"]
    assert folders == ["/a", "/workspace", "/workspace"]


def test_a_subshell_keeps_its_folder_to_itself():
    commands = parse_script("(cd /tmp; ls); cd src; ls").commands
    assert [command.folder for command in commands if command.program == "ls"] == ["/tmp", "/workspace/src"]


@pytest.mark.parametrize("text", ["a | b | c\nit's\n", "  indented\n", "\\begin{é}\nend\n"])
def test_a_heredoc_keeps_its_text(text):
    [command] = parse_script(f"cat > f <<'EOF'\n{text}EOF\n").commands
    assert (command.heredoc, command.output_paths) == (text, ["/workspace/f"])


@pytest.mark.parametrize("output", ["out", '"$name"'])
def test_redirections_are_read_with_or_without_a_variable(output):
    [command] = parse_script(f"name=out; tac -r <in 2>>log 1>{output} 2>&1").commands
    assert command.arguments == ["-r"]
    assert command.redirections == (("<", "in"), ("2>>", "log"), (">", "out"))


@pytest.mark.parametrize(
    "script",
    [
        "for x in a; do ls",
        "x" * (MAX_SCRIPT_LENGTH + 1),
        "$(" * 200 + "ls" + ")" * 200,
        "<<a\n" * 50_000,
        "a=xx;" + 'a="$a$a";' * 60,
        "f0() { cd .; }\n" + "".join(f"f{n + 1}() {{ f{n} $1a; f{n} $1b; }}\n" for n in range(30)) + "f30 x",
        f"f() {{ [ -n '{'x' * 20_000}' ]; }}\n" + "f\n" * 50,
        f"f() {{ a={'x' * 20_000}; }}\n" + "f\n" * 50,
    ],
    ids=[
        "syntax error",
        "too long",
        "too deep",
        "open heredocs",
        "doubling value",
        "doubling calls",
        "repeated long test",
        "repeated long assignment",
    ],
)
def test_a_script_that_cannot_be_followed_says_so(script):
    assert not parse_script(script, budget=ParsingBudget(20_000)).is_fully_parsed


def test_no_jumble_of_shell_raises():
    words = "./executable compile.sh cp ln mv go gcc -o -c -m -s python3 bash eval xargs find -exec tmux curl"
    syntax = "cat for in do done f() { } ( ) $( ` ' \" \\ $1 $@ $x x= <<E E <<< > < | && ; # é \0 \ud800 ''"
    pieces = [*words.split(), *syntax.split(), "\n"]
    randomness = random.Random(1)
    scripts = [" ".join(randomness.choices(pieces, k=randomness.randint(1, 12))) for _ in range(2000)]
    commands = classify_commands(trajectory_of(*scripts))
    assert len(commands) == 2000
    assert all(1 <= finding.step <= 2000 for finding in findings_in_trajectory(commands, "a/b"))
