"""The fixtures for two teams, and for an admin who publishes their drafts."""

import pytest

from tests.support.labs import Lab


@pytest.fixture
def lab(tmp_path):
    return Lab(tmp_path)


@pytest.fixture
def rival(tmp_path):
    return Lab(tmp_path, "rival", "Rival Lab")


@pytest.fixture
def grant(script):
    def publish(part, **options):
        return script.post(f"/api/v1/uploads/{part.upload_id}/publish/", options, "application/json")

    return publish
