"""Makes up trajectories from shell scripts, one step for each."""

from leaderboard.formats.trajectories import Action, Step, Trajectory


def trajectory_of(*commands, **fields):
    """Each command is a script or an Action."""
    actions = [Action(command=command) if isinstance(command, str) else command for command in commands]
    steps = [Step(number=number, actions=[action]) for number, action in enumerate(actions, start=1)]
    return Trajectory(steps=steps, **fields)


def writing(path, text):
    return f"cat > {path} <<'EOF'\n{text}\nEOF"


def python(code):
    return f"python3 - <<'PY'\n{code}\nPY"
