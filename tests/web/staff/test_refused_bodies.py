"""What a logged-out visitor posts is read only briefly, and only if it comes from one of our forms."""

from itertools import count
from types import SimpleNamespace

import pytest

from leaderboard.web.staff import access

pytestmark = pytest.mark.django_db

BODY = b"x" * 2**20


def unread_bytes_after_post(client):
    response = client.post("/upload/", BODY, content_type="application/octet-stream")
    assert response.status_code == 302
    return len(response.wsgi_request.read())


def test_a_body_is_read_only_with_a_csrf_cookie(client, settings):
    assert unread_bytes_after_post(client) == len(BODY)
    client.cookies[settings.CSRF_COOKIE_NAME] = "a" * 32
    assert unread_bytes_after_post(client) == 0


def test_reading_a_slow_body_stops_after_a_few_seconds(client, settings, monkeypatch):
    seconds = count()
    monkeypatch.setattr(access, "time", SimpleNamespace(monotonic=lambda: next(seconds)))
    client.cookies[settings.CSRF_COOKIE_NAME] = "a" * 32
    assert 0 < unread_bytes_after_post(client) < len(BODY)
