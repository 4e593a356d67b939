import gzip
import re

import pytest

from tests.support.real import ROOT

pytestmark = pytest.mark.django_db

PLOTLY = "vendor/plotly/plotly-cartesian.min.js"


def fetch(client, url):
    response = client.get(url, headers={"Accept-Encoding": "gzip"})
    content = b"".join(response.streaming_content)
    return response, gzip.decompress(content) if response.get("Content-Encoding") else content


@pytest.mark.parametrize("path", ["/", "/api/docs/", "/admin/login/"])
def test_every_file_that_a_page_names_is_hashed_compressed_and_kept_for_ever(client, path):
    urls = set(re.findall(r'"(/static/[^"]+)"', client.get(path).text))
    assert len(urls) > 4
    for url in urls:
        response, content = fetch(client, url)
        assert re.search(r"\.[0-9a-f]{12}\.\w+$", url)
        assert "immutable" in response["Cache-Control"]
        # Its length is known only if it was compressed ahead.
        assert int(response["Content-Length"]) < len(content)


def test_a_full_disk_does_not_take_the_files_away(client, settings, tmp_path):
    settings.LEADERBOARD_HOME = tmp_path
    (tmp_path / "static").write_text("in the way")
    url = re.search(r'data-plotly="([^"]+)"', client.get("/?metric=almost").text)[1]
    assert fetch(client, url)[1] == (ROOT / "static" / PLOTLY).read_bytes()


@pytest.mark.parametrize("name", ["css/base.000000000000.css", "../pyproject.0.toml", "css/", "%00.0.css"])
def test_another_hash_or_place_is_not_found(client, name):
    assert client.get(f"/static/{name}").status_code == 404
