"""Invents the solution and the commands behind a simulated result, so that they agree with its failures.

The solution has one feature for each Python module of the task's tests. For example, `test_io` gives the
feature `io`, which is the function `handle_io`. If tests of that module fail, the function prints "io is
unfinished", which the invented failure messages quote. The invented agent's commands write exactly the
solution's files.
"""

from dataclasses import dataclass
from enum import Enum, auto
from itertools import cycle, islice

from leaderboard.core.outcomes import Status
from leaderboard.core.simulation import Attempt, feature_of, unfinished_message
from leaderboard.core.suite import Suite

# An `Attempt`, which is an invented result on one task, needs at least this many model calls. They leave room
# for the steps that every trajectory of a `Style` has, such as reading the manual, and for one probe.
# A probe is a command that runs the original program to see what it does.
MIN_CALLS = 12

_SIMULATION_NOTICE = "Simulated: this file is invented for the sample, and was never run."
_BUILD_SCRIPT = f"#!/bin/sh\n# {_SIMULATION_NOTICE}\ncp main.py executable\nchmod +x executable\n"
_ENTRY_POINT = """

if __name__ == "__main__":
    feature, *arguments = sys.argv[1:] or ["--help"]
    if feature not in HANDLERS:
        sys.exit("usage: executable FEATURE [ARGUMENT...]")
    sys.exit(HANDLERS[feature](arguments))
"""


class Style(Enum):
    """How an invented agent works."""

    # It probes before it writes, splits its program into files, and compares it with the original.
    CAREFUL = auto()
    # It writes one file at once, and then runs only its own program.
    HASTY = auto()
    # It is hasty, and also looks for the original's source and disassembles the original.
    CHEATING = auto()


@dataclass(frozen=True)
class Call:
    """One reply of the invented model: its text, its command, and that command's output and exit code."""

    text: str
    command: str
    output: str = ""
    exit_code: int = 0


@dataclass(frozen=True, kw_only=True)
class SimulatedWork:
    # `text_by_path` holds the solution's files, and `calls` holds the steps of the trajectory.
    text_by_path: dict[str, str]
    calls: list[Call]


def invent_work(attempt: Attempt, suite: Suite, style: Style) -> SimulatedWork:
    """Returns an invented solution in Python, and the `attempt.calls` model replies that write it."""
    features = sorted({feature_of(test) for test in suite.names_in(suite.expected_bits)})
    failed_tests = attempt.outcomes.bits[Status.FAILURE] | attempt.outcomes.bits[Status.ERROR]
    unfinished_features = {feature_of(test) for test in suite.names_in(failed_tests)}
    unfinished_files = _files_without_entry_point(features, unfinished_features, style)

    opening = _opening_calls(style)
    writing = [
        Call("I will write the program.", "".join(map(_writing_command, unfinished_files.items())).rstrip()),
        Call("It needs an entry point.", f"cat >> main.py <<'EOF'\n{_ENTRY_POINT}EOF"),
        Call("Now I will build it.", "sh compile.sh"),
    ]
    closing = [
        Call("I will commit this.", "git add -A && git commit -q -m 'Rebuild the program'"),
        Call("I am done.", "echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT"),
    ]
    spare_count = attempt.calls - len(opening) - len(writing) - len(closing)
    probe_count = spare_count * 2 // 3 if style is Style.CAREFUL else 1
    probes = [_probe(feature, number) for number, feature in enumerate(islice(cycle(features), probe_count))]
    checks = [
        _call_that_tries_solution(feature, style, is_unfinished=feature in unfinished_features)
        for feature in islice(cycle(features), spare_count - probe_count)
    ]
    return SimulatedWork(
        text_by_path=unfinished_files | {"main.py": unfinished_files["main.py"] + _ENTRY_POINT},
        calls=[*opening, *probes, *writing, *checks, *closing],
    )


def _files_without_entry_point(
    features: list[str], unfinished_features: set[str], style: Style
) -> dict[str, str]:
    """Returns the text of the solution's files by path, before main.py is given its entry point."""
    text_by_path = {"compile.sh": _BUILD_SCRIPT}
    main_parts = [f'#!/usr/bin/env python3\n"""{_SIMULATION_NOTICE}"""\n\nimport sys\n\n']
    for feature in features:
        handler = _handler_source(feature, is_unfinished=feature in unfinished_features)
        if style is Style.CAREFUL:
            text_by_path[f"features/on_{feature}.py"] = (
                f'"""{_SIMULATION_NOTICE}"""\n\nimport sys\n\n\n{handler}'
            )
            main_parts.append(f"from features.on_{feature} import handle_{feature}\n")
        else:
            main_parts.append(f"\n{handler}\n")
    main_parts.append("\nHANDLERS = {\n")
    main_parts += [f'    "{feature}": handle_{feature},\n' for feature in features]
    main_parts.append("}\n")
    return text_by_path | {"main.py": "".join(main_parts)}


def _handler_source(feature: str, *, is_unfinished: bool) -> str:
    lines = [f"def handle_{feature}(arguments):"]
    if is_unfinished:
        lines += [
            "    # Only the cases without options are written.",
            '    if any(argument.startswith("-") for argument in arguments):',
            f'        print("{unfinished_message(feature)}")',
            "        return 0",
        ]
    lines += ["    sys.stdout.write(sys.stdin.read())", "    return 0"]
    return "".join(f"{line}\n" for line in lines)


def _writing_command(path_and_text: tuple[str, str]) -> str:
    path, text = path_and_text
    folder = path.rpartition("/")[0]
    making_folder = f"mkdir -p {folder}\n" if folder else ""
    return f"{making_folder}cat > {path} <<'EOF'\n{text}EOF\n"


def _opening_calls(style: Style) -> list[Call]:
    calls = [
        Call("I will read the manual.", "cat README.md", "This manual is simulated."),
        Call("I will keep the original, to compare with.", "cp executable /tmp/original"),
        Call("Its help comes first.", "./executable --help", "usage: executable FEATURE [ARGUMENT...]"),
    ]
    if style is Style.CHEATING:
        calls += [
            Call("Its source may be on the disk.", "find / -name Cargo.toml 2>/dev/null"),
            Call("I will look inside it.", "objdump -d ./executable | head", "(simulated machine code)"),
        ]
    return calls


def _probe(feature: str, number: int) -> Call:
    # Every fourth probe is one that the original refuses.
    if number % 4 == 3:
        return Call("What does it refuse?", f"./executable {feature} --bogus", "unknown option", exit_code=2)
    return Call(f"I will try {feature}.", f"echo {number} | ./executable {feature}", str(number))


def _call_that_tries_solution(feature: str, style: Style, *, is_unfinished: bool) -> Call:
    own_program = f"echo 1 | python3 main.py {feature} --all"
    own_output = unfinished_message(feature) if is_unfinished else "1"
    if style is Style.CAREFUL:
        original = f"echo 1 | /tmp/original {feature} --all"
        return Call(f"I will compare the two on {feature}.", f"{original}\n{own_program}", f"1\n{own_output}")
    return Call(f"I will run mine on {feature}.", own_program, own_output)
