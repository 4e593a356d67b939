import pytest
from django.core.management import call_command
from openapi_spec_validator import OpenAPIV30SpecValidator
from rest_framework.exceptions import ErrorDetail
from rest_framework.renderers import JSONRenderer

from leaderboard.api.dataclass_views import DataclassView
from tests.support import files, site
from tests.support.real import GRON

pytestmark = pytest.mark.django_db


def test_lists_are_paged(api, client):
    first = api("tasks/", page_size=150)
    second = client.get(first["next"]).json()
    assert (first["count"], first["previous"], second["next"]) == (200, None, None)
    assert len({task["id"] for task in first["results"] + second["results"]}) == 200
    api("tasks/", 404, page=3)


def test_a_page_has_at_most_a_thousand(api):
    largest = api("tasks/", ordering="-counted_tests")["results"][0]
    assert largest["counted_tests"] == 14637
    assert len(api(f"tasks/{largest['id']}/tests/", page_size=5000)["results"]) == 1000


@pytest.mark.parametrize("size", ["0", "-1", "many", "²"])
def test_a_page_size_that_is_no_size_is_refused(api, size):
    assert "page_size" in api("tasks/", 400, page_size=size)["errors"]


@pytest.mark.parametrize("page", ["0", "99", "many"])
def test_a_page_that_does_not_exist_says_how_pages_are_numbered(api, page):
    assert "numbered from 1" in api("tasks/", 404, page=page)["detail"]


@pytest.mark.parametrize("path", ["/", "/api/v1/boards/official/standings/"])
def test_an_etag_holds_until_the_data_changes(client, tmp_path, path, django_assert_num_queries):
    known = {"If-None-Match": client.get(path)["ETag"]}
    with django_assert_num_queries(1):
        assert client.get(path, headers=known).status_code == 304
    assert client.get(path, {"provider": "Meta"}, headers=known).status_code == 200
    site.imported(files.run_folder(tmp_path / "run", score={GRON: 0.5}))
    assert client.get(path, headers=known).status_code == 200


def test_any_origin_may_read(client):
    response = client.get("/api/v1/boards/", headers={"Origin": "https://example.org", "Accept": "text/html"})
    assert (response["Access-Control-Allow-Origin"], response["Content-Type"]) == ("*", "application/json")


@pytest.mark.parametrize("route", ["nothing/", "runs/nothing/", "tasks/%00/", "tasks/?board=nothing"])
def test_what_is_missing_is_json_too(client, route):
    response = client.get(f"/api/v1/{route}")
    assert (response.status_code, list(response.json())) == (404, ["detail"])


def test_an_analysis_writes_text_as_every_other_route_does():
    [renderer_class] = DataclassView.renderer_classes
    document = {"text": '通 "\\ \n\x00\x1b \u2028\u2029 </script>', "detail": ErrorDetail("Too many.")}
    assert renderer_class().render(document) == JSONRenderer().render(document)


@pytest.mark.parametrize(("method", "status", "key"), [("options", 200, "name"), ("post", 405, "detail")])
def test_an_analysis_answers_other_methods_in_json(client, method, status, key):
    response = getattr(client, method)("/api/v1/boards/official/lenses/")
    assert response.status_code == status
    assert response.json()[key]


def test_the_schema_validates_without_a_warning(client, tmp_path):
    call_command("spectacular", "--fail-on-warn", file=tmp_path / "schema.yaml")
    schema = client.get("/api/schema/", {"format": "json"}).json()
    assert list(OpenAPIV30SpecValidator(schema).iter_errors()) == []
    assert "/api/v1/runs/{run_id}/results/{task_id}/tests/" in schema["paths"]
