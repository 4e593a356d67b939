"""The comparison notices a change to a real recording, and lets an addition pass."""

import pytest

from scripts.record_release.surface import operations
from tests.releases.comparing import differences, missing
from tests.releases.corrected import CorrectedAnswer, unexplained
from tests.releases.recordings import RECORDINGS

[RECORDING] = [recording for recording in RECORDINGS if recording.commit == "21b558a"]
RUN = "public /api/v1/runs/revised/"
STANDINGS = "public /api/v1/boards/official/standings/"


@pytest.fixture
def answers():
    return RECORDING.read_answers()


@pytest.fixture
def surface():
    return RECORDING.read_surface()


def changes_in(answers):
    return differences(RECORDING.read_answers(), answers)


def test_a_changed_figure_fails(answers):
    run = answers[RUN]["body"]
    recorded = run["pass_rate"]
    run["pass_rate"] += 0.0001
    assert changes_in(answers) == [f"[{RUN}][body][pass_rate] was {recorded}, and is {run['pass_rate']}"]


def test_a_rounding_error_passes(answers):
    answers[RUN]["body"]["pass_rate"] += 1e-12
    assert changes_in(answers) == []


def test_a_removed_field_fails(answers):
    del answers[RUN]["body"]["almost"]
    assert changes_in(answers) == [f"[{RUN}][body][almost] is gone"]


def test_an_added_field_passes(answers):
    answers[RUN]["body"]["new"] = 1
    assert changes_in(answers) == []


def test_a_withdrawn_run_that_shows_again_fails(answers):
    question = "public /api/v1/runs/withdrawn/"
    answers[question]["status"] = 200
    assert changes_in(answers) == [f"[{question}][status] was 404, and is 200"]


@pytest.mark.parametrize(
    "change",
    [list.pop, list.reverse, lambda rows: rows.append(rows[0])],
    ids=["removed", "reordered", "added"],
)
def test_other_rows_fail(answers, change):
    change(answers[STANDINGS]["body"]["results"])
    assert changes_in(answers)[0].startswith(f"[{STANDINGS}][body][results]")


@pytest.mark.parametrize(
    ("recorded", "today"), [(1, True), (1, 1.0), (0.0, False), (0.0, None), (1.5, "1.5"), ([], {})]
)
def test_a_value_of_another_type_fails(recorded, today):
    assert differences(recorded, today, "value") == [f"value was {recorded!r}, and is {today!r}"]


@pytest.mark.parametrize(
    ("part", "item"),
    [
        ("routes", "/runs/{}/badge.svg"),
        ("routes", "/admin/leaderboard/lens/add/"),
        ("GET /api/v1/runs/{}/", "answer 200 body.pass_rate: number"),
        ("GET /api/v1/runs/", "parameter provider is optional"),
        ("command import_results", "--dry-run"),
        ("command worker", "--queue imports"),
        ("settings that are read", "LEADERBOARD_CONTACT"),
        ("settings that are documented", "DOCKER_HOST"),
    ],
)
def test_a_removed_route_field_flag_or_setting_fails(surface, part, item):
    surface[part].remove(item)
    assert missing(RECORDING.read_surface(), surface) == [f"{part}: {item} is gone"]


def test_a_removed_command_fails(surface):
    del surface["command check_scores"]
    assert missing(RECORDING.read_surface(), surface) == ["command check_scores is gone"]


def test_an_added_route_flag_or_command_passes(surface):
    surface["routes"].append("/new/")
    surface["command serve"].append("--new")
    surface["command new"] = []
    assert missing(RECORDING.read_surface(), surface) == []


def openapi_document(component, field):
    body = {"schema": {"$ref": f"#/components/schemas/{component}"}}
    schema = {"type": "object", "properties": {field: {"type": "integer"}}}
    return {
        "paths": {"/runs/{id}/": {"get": {"responses": {"200": {"content": {"application/json": body}}}}}},
        "components": {"schemas": {component: schema}},
    }


def test_a_schema_may_rename_a_component_but_not_a_field():
    recorded = operations(openapi_document("Run", "rank"))
    assert missing(recorded, operations(openapi_document("RunDetail", "rank"))) == []
    assert missing(recorded, operations(openapi_document("Run", "place"))) == [
        "GET /runs/{}/: answer 200 body.rank: integer is gone"
    ]


def test_a_correction_excuses_only_the_change_that_it_names_and_must_be_made():
    corrections = [CorrectedAnswer("abc", r"\[limit\] was 6, and is 48", "The limit was wrong.")]
    corrected = differences({"limit": 6}, {"limit": 48})
    assert unexplained("abc", corrected, corrections) == []
    assert unexplained("later", corrected, corrections) == corrected
    assert unexplained("abc", differences({"limit": 6}, {"limit": 7}), corrections) == [
        "[limit] was 6, and is 7",
        "This correction is not made: The limit was wrong.",
    ]
