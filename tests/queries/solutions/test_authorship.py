from leaderboard.formats.trajectories import Action, Step, ToolKind, Trajectory
from leaderboard.queries.solutions.authorship import authorship_in

FIRST = "int first(void) {\n    return 1111;\n}\n"
SECOND = "int second(void) {\n    return 2222;\n}\n"


def authorship(*actions, path="src/main.c", wrapper_folder=""):
    steps = [
        Step(number, actions=[Action(action) if isinstance(action, str) else action])
        for number, action in enumerate(actions, 1)
    ]
    return authorship_in(Trajectory(steps=steps), path, wrapper_folder)


def heredoc(text, path="src/main.c", operator=">"):
    return f"cat {operator} {path} <<'EOF'\n{text}EOF"


def test_a_line_belongs_to_the_step_that_first_wrote_it_and_a_short_one_to_its_neighbour():
    steps = authorship(heredoc(FIRST), "ls", heredoc(FIRST + SECOND))
    assert list(steps.lines_by_step) == [1, 3]
    assert steps.step_of_each((FIRST + SECOND).splitlines()) == [1, 1, 1, 3, 3, 3]


def test_reading_a_file_or_writing_its_namesake_is_not_writing_it():
    steps = authorship("grep 'int first(void) {' src/main.c", heredoc(FIRST, "old/main.c"), heredoc(FIRST))
    assert steps.step_of_each(FIRST.splitlines()) == [3, 3, 3]


def test_patches_scripts_and_tools_write_lines_too():
    patch = "apply_patch <<'EOF'\n*** Update File: src/main.c\n+from_a_patch();\n*** End Patch\nEOF"
    script = (
        "python3 - <<'EOF'\ns = open('src/main.c').read()\n"
        "s = s.replace('''old();''', '''from_a_script();''')\nopen('src/main.c', 'w').write(s)\nEOF"
    )
    tool = Action("Edit", tool=ToolKind.WRITE, path="/workspace/src/main.c", written="from_a_tool();")
    lines = ["from_a_patch();", "from_a_script();", "  from_a_tool();"]
    assert authorship(patch, script, tool).step_of_each(lines) == [1, 2, 3]


def test_a_line_that_no_step_spells_out_has_no_step():
    steps = authorship(heredoc(FIRST), "sed -i s/1111/3333/ src/main.c")
    assert list(steps.lines_by_step) == [1, 2]
    assert steps.step_of_each(["int first(void) {", "    return 3333;"]) == [1, None]


def test_a_folder_around_the_workspace_makes_no_difference():
    steps = authorship(heredoc(FIRST), path="solution/src/main.c", wrapper_folder="solution/")
    assert steps.step_of_each(FIRST.splitlines()) == [1, 1, 1]
