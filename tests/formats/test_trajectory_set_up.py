"""The time limit and the internet access that trajectories state."""

import json

import pytest

from leaderboard.formats.bundle import Bundle, unpack
from leaderboard.formats.limits import Limits
from leaderboard.formats.manifest import Manifest
from leaderboard.formats.trajectory_set_up import with_trajectory_set_up

HOUR = 3600


def trajectory(**settings):
    return json.dumps({"info": {"config": settings}, "messages": [{"role": "user", "content": "Go."}]})


def limited(hours):
    return trajectory(agent={"wall_time_limit_seconds": hours * HOUR})


def online(has_internet):
    return trajectory(reveng={"no_internet": not has_internet})


@pytest.fixture
def read(tmp_path):
    """Returns a function that gives the hours, the internet access and the warnings for some trajectories."""

    def read_set_up(*contents, **manifest_fields):
        bundle = Bundle(name="run", scratch=tmp_path, limits=Limits())
        for number, content in enumerate(contents):
            bundle.add(f"{number}.traj.json", [content.encode()])
        warnings = []
        manifest = with_trajectory_set_up(Manifest(**manifest_fields), bundle, bundle.files, warnings)
        return manifest.time_limit_hours, manifest.internet, warnings

    return read_set_up


@pytest.mark.parametrize(
    ("content", "hours", "internet"),
    [
        (limited(48), 48, None),
        (trajectory(reveng={"wall_time_limit_seconds": 6 * HOUR, "no_internet": True}), 6, False),
        (trajectory(agent={"wall_time_limit_seconds": 0}, reveng={"wall_time_limit_seconds": HOUR}), 1, None),
        (trajectory(reveng={"wall_time_limit_seconds": "172800"}), 48, None),
        (trajectory(reveng={"wall_time_limit_seconds": "172800.0"}), 48, None),
        (
            trajectory(agent={"wall_time_limit_seconds": HOUR}, reveng={"wall_time_limit_seconds": 21600}),
            1,
            None,
        ),
        (online(True), None, True),
        (trajectory(environment={"run_args": ["--rm", "--network", "none"]}), None, False),
        (trajectory(environment={"run_args": ["--net=none"]}), None, False),
        (trajectory(environment={"run_args": ["--network", "host"]}), None, None),
        (trajectory(agent={"wall_time_limit_seconds": HOUR, "cost_limit": float("inf")}), 1, None),
        (trajectory(agent={"wall_time_limit_seconds": HOUR, "messages": []}), 1, None),
        (json.dumps(dict(reversed(json.loads(limited(2)).items()))), 2, None),
    ],
)
def test_what_one_trajectory_states(read, content, hours, internet):
    assert read(content) == (hours, internet, [])


@pytest.mark.parametrize(
    "content",
    [
        "",
        "[1, 2]",
        limited(48)[:30],
        "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n",
        '{"info": ' + "[" * 5000,
        trajectory(agent="text"),
        trajectory(reveng={"no_internet": "false", "wall_time_limit_seconds": True}),
        *(limited(hours) for hours in (0, -1, 10**400, float("nan"))),
    ],
    ids=range(11),
)
def test_an_unusable_trajectory_states_nothing(read, content):
    assert read(content) == (None, None, [])
    assert read(content, time_limit_hours=12, internet=True) == (12, True, [])


def test_the_messages_are_not_read(read, monkeypatch):
    monkeypatch.delattr(Bundle, "read")
    assert read(limited(48).replace("Go.", "Go." * 2**20)) == (48, None, [])


def test_a_shorter_limit_on_some_tasks_wins_over_the_standard_one(read):
    hours, _, [warning] = read(limited(6), limited(6), limited(3))
    assert hours == 3
    assert warning.endswith("The 3-hour limit is taken.")


def test_trajectories_that_disagree_give_the_highest_departure(read):
    hours, internet, warnings = read(limited(6), limited(48), limited(48), online(False), online(True))
    assert (hours, internet) == (48, True)
    assert "a 48-hour limit on 2 tasks, a 6-hour limit on 1 task" in warnings[0]
    assert "internet access on 1 task, and none on 1" in warnings[1]


@pytest.mark.parametrize(
    ("in_manifest", "in_trajectory", "taken"), [(6, 48, 48), (48, 6, 48), (6, 2, 2), (2, 6, 2), (12, 48, 48)]
)
def test_a_contradicted_time_limit_never_hides_a_departure(read, in_manifest, in_trajectory, taken):
    hours, _, [warning] = read(limited(in_trajectory), time_limit_hours=in_manifest)
    assert hours == taken
    assert f"manifest states a {in_manifest}-hour limit, and the trajectories a {in_trajectory}-" in warning


@pytest.mark.parametrize("in_manifest", [True, False])
def test_contradicted_internet_access_is_marked(read, in_manifest):
    _, internet, [warning] = read(online(not in_manifest), internet=in_manifest)
    assert internet is True
    assert warning.startswith("The manifest states")


def test_a_manifest_that_agrees_gets_no_warning(read):
    assert read(limited(1 / 3), online(False), time_limit_hours=0.33, internet=False) == (0.33, False, [])


def test_the_official_trajectories_state_six_hours_without_internet(unpacked, tmp_path):
    [path, *_] = unpacked.glob("*/*.traj.json")
    bundle = unpack(path, path.name, tmp_path, Limits())
    manifest = with_trajectory_set_up(Manifest(), bundle, bundle.files, warnings=[])
    assert (manifest.time_limit_hours, manifest.internet) == (6, False)
