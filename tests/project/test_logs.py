import json
import logging

import pytest

from leaderboard.project.logs import Formatter


def line(message, **more):
    return json.loads(
        Formatter().format(logging.makeLogRecord({"msg": message, "levelname": "ERROR", **more}))
    )


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("No redis://:p@ss@cache:6379/0", "No redis://[hidden]@cache:6379/0"),
        ("host=db password=hunter2 port=1", "host=db password=[hidden] port=1"),
        (f"Authorization: Token {'ab12' * 16}", "Authorization: Token [hidden]"),
        ("GET /a?X-Amz-Signature=abc&b=1", "GET /a?X-Amz-Signature=[hidden]&b=1"),
        ('The key is a"b\\c/def.', "The key is [hidden]."),
        ("Token missing, at https://example.org/a@b", "Token missing, at https://example.org/a@b"),
    ],
)
def test_secrets_are_taken_out(monkeypatch, message, shown):
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", 'a"b\\c/def')
    found = line(message, exc_info=(OSError, OSError(message), None), fields={"path": message})
    assert (found["message"], found["path"], found["exception"]) == (shown, shown, f"OSError: {shown}")


def test_a_message_cannot_pass_for_a_line_of_its_own():
    record = logging.makeLogRecord({"msg": 'one\n{"level": "error"}', "levelname": "INFO"})
    [only] = Formatter().format(record).splitlines()
    assert json.loads(only)["level"] == "info"
