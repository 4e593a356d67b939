"""A call and its answers are shown so that no difference is hidden, on pages and in the API."""

import base64
import subprocess

import pytest
from django.template.loader import render_to_string

from scoring.api.calls import AnswerSerializer, CallSerializer
from scoring.calls.display import command_line, describe_difference
from scoring.calls.records import Answer, Call
from tests.support.site import text_of
from tests.support.trials import answer

LONG = b"x" * 5000
STOPPED = Answer(problem="It was stopped after 10 seconds.")


def rendered(original, solution, **call):
    context = {"call": Call(**call), "original": original, "solution": solution}
    return render_to_string("scoring/trial.html", context)


def test_bash_reads_the_command_line_as_the_same_arguments():
    args = ["", "two words", "it's", "$HOME;*", "a\nb\t'\\n", "\x1b[31m1", "é\u202e", "\\"]
    line = command_line(Call(program_name="printf", args=["%s\\0", *args], directory="/"))
    assert line.isprintable()
    printed = subprocess.run(["bash", "-c", line], capture_output=True, check=True).stdout
    assert printed.decode().split("\0") == [*args, ""]


def test_the_command_line_has_the_directory_and_the_variables():
    assert command_line(Call(args=["4"])) == "./executable 4"
    call = Call(directory="/tmp/a b", variables={"TZ": "U C"}, program_name="/workspace/executable")
    assert command_line(call) == "cd '/tmp/a b' && TZ='U C' /workspace/executable"


@pytest.mark.parametrize(
    ("original", "solution", "expected"),
    [
        (answer(b"a"), answer(b"a", stderr=b"!"), "The exit code and the output are the same."),
        (answer(b"a"), answer(b"a", 1), "The exit codes differ, and the output is the same."),
        (answer(b"a\nb\n"), answer(b"a\nc\n"), "The outputs first differ on line 2."),
        (answer(b"a"), answer(b"", 2), "The exit codes differ. The outputs first differ on line 1."),
        (answer(b"a\n"), answer(b"a\r\n"), "The outputs differ only in white space, first on line 1."),
        (answer(LONG + b"a"), answer(LONG + b"b"), "The outputs differ only past the part that is shown."),
        (
            answer(b" \n" + LONG + b"a"),
            answer(b"\t\n" + LONG + b"b"),
            "The parts shown differ only in white space, first on line 1.",
        ),
        (answer(b"a"), STOPPED, "The solution did not finish."),
        (STOPPED, STOPPED, "The original did not finish, so there is nothing to compare with."),
    ],
)
def test_the_difference_is_named(original, solution, expected):
    assert describe_difference(original, solution) == expected


@pytest.mark.parametrize(
    ("solution", "expected"),
    [
        (answer(b"a b \n"), "a·b·↵"),
        (answer(b"\xff\x00\\"), r"\xff\x00\\ Bytes that are not visible text"),
        (answer(b"a" + "é".encode() * 3000), "é This is the first 4 KiB of 6,001 bytes. The outputs"),
        (answer(b"", -11, LONG), "Ended by signal 11. Output: empty Error output, which is not compared"),
        (STOPPED, "The solution: It was stopped after 10 seconds. The solution did not finish."),
    ],
)
def test_the_page_shows_what_the_solution_gave(solution, expected):
    assert expected in text_of(rendered(answer(b"a b\n"), solution))


def test_everything_stays_text():
    markup = "<b>x</b>"
    hostile = answer(markup.encode(), stderr=markup.encode())
    html = rendered(
        hostile, Answer(problem=markup), args=[markup], stdin=hostile.stdout, files={markup: hostile.stdout}
    )
    assert markup not in html
    assert text_of(html).count(markup) == 7


def test_the_api_gives_text_and_loses_no_byte():
    call = CallSerializer(Call(args=["a b"], stdin=b"\xff", files={"a": "é".encode(), "b": b"\xfe"})).data
    assert (call["command_line"], call["args"]) == ("./executable 'a b'", ["a b"])
    assert base64.b64decode(call["stdin_base64"]) == b"\xff"
    assert (call["files"]["a"], call["files_base64"]) == ("é", {"b": "/g=="})

    cut = AnswerSerializer(answer(b"a" + "é".encode() * 3000)).data
    assert (cut["stdout"], cut["stdout_base64"]) == ("a" + "é" * 2047, None)
    assert (cut["stdout_is_cut"], cut["stdout_bytes"], cut["problem"]) == (True, 6001, None)
    assert AnswerSerializer(STOPPED).data == dict.fromkeys(cut) | {"problem": STOPPED.problem}
